"""Factorial experiments, described in TOML files."""
