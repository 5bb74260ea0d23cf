"""Cards, hand types, comparison and settlement as plain values. Nothing here imports Django."""

# Logged with every round. Raise it when a correction to the engine changes any result.
ENGINE_VERSION = 1
