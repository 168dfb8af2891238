"""Checks of items and tests against the answers. Abilities are N(0, 1) throughout."""
