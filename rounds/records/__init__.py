"""Judged rounds as plain values: what is written, and what every reader gets back."""
