"""The write path: rounds and later facts go into the database and the signed log, and are loaded again."""
