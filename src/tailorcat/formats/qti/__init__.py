"""QTI: versions 1.2, 2.x and 3.0 are read, and 2.1 is written."""
