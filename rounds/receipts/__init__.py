"""What lets others check the log: receipts, checkpoints and the feed of changes."""
