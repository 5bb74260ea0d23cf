"""Who may come in: users, API keys and history links."""
