from rounds.admin import (  # noqa: F401
    audits,
    credentials,
    players,
    rule_sets,  # noqa: F401
    sources,
    users,
)
from rounds.admin import cases, credentials, players, sources, users  # noqa: F401
