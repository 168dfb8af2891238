"""One module for each kind of result (see gallery.py). A chart of the server is one of these too."""
