"""Long work that a request leaves to the background worker."""
