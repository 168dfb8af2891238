"""Item analysis that holds on adaptive and incomplete data too."""
