"""Checks everything stored against the signed log, and the log against the key."""
