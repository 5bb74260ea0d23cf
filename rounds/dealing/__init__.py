"""Rounds that start here: dealt by us from a committed shuffle, or typed in from a real table."""
