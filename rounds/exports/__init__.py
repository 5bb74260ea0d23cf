"""Rounds as files that import again to the rounds as first recorded."""
