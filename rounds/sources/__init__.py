"""Sources, each a game server or a club, and the rule sets that they play."""
