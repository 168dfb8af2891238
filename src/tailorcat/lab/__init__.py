"""Simulate, replay and reproduce."""
