"""The web server: Django under Granian."""
