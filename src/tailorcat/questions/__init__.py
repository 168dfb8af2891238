"""Marking answers and rendering questions safely."""
