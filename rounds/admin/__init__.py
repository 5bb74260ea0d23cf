from rounds.admin import audits, credentials, players, sources, users  # noqa: F401
from rounds.admin import credentials, players, sources, users  # noqa: F401
from rounds.admin import rule_sets  # noqa: F401
