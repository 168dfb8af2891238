"""The self-calibrating adaptive test: items and persons are learned together."""
