"""Hand types for many hands at once. Unlike the rest of `rules`, this imports NumPy."""

from rules.engine.batch import classify

__all__ = ["classify"]
