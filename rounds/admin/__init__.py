from rounds.admin import audits, credentials, players, sources, users  # noqa: F401
