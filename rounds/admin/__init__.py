from rounds.admin import (  # noqa: F401
    audits,
    cases,
    credentials,
    players,
    rule_sets,
    sources,
    users,
)
