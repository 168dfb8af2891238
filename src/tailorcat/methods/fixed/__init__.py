"""One form for everyone: the baseline."""
