"""The ways to choose items, stop and score. `plan` lists them, and `base` defines what each one provides."""
