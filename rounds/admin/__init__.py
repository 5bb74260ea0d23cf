from rounds.admin import (  # noqa: F401
    audits,
    cases,  # noqa: F401
    credentials,
    players,
    rule_sets,  # noqa: F401
    sources,
    users,
)
