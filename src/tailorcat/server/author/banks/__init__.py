"""The pages of a bank: uploading, looking through, editing and downloading."""
