from rounds.admin import credentials, players, sources, users  # noqa: F401
