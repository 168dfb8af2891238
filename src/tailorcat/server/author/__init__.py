"""The pages that an author sees."""
