"""The driver: runs a method over examinees, in batches or live."""
