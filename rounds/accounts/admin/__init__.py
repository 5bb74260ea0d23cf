"""The admin's screens for users, players, keys and links."""
