"""Files to and from banks, questions and responses."""
