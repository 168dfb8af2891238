"""The pages for making a test, watching it, and grading it."""
