"""Results as people read them, for the command line, notebooks and the server."""
