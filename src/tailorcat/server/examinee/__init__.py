"""The pages that an examinee sees."""
