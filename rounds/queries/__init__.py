"""Every read, and who may see it."""
