"""Everything that changes or reads stored tests. Pages call these, and hold no rules of their own."""
