"""The records: every round, its settlement history and the log that proves them."""
