from rules.engine.named import NamedRules
from rules.models import RuleVersion


def ensure_stored(*, rules: NamedRules, by: str) -> RuleVersion:
    """The row for these rules. A preset, or options that arrive with a round, get theirs on first use."""
    defaults = {"options": rules.rule_set.options, "fingerprint": rules.rule_set.fingerprint, "by": by}
    return RuleVersion.objects.get_or_create(name=rules.name, version=rules.version, defaults=defaults)[0]
