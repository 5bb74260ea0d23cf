"""Recorded rounds: posting them, listing them and replaying one."""
