from rules import RuleSet
from rules.engine.errors import OptionError
from rules.engine.messages import Message, printable, quote
from rules.engine.named import NamedRules
from rules.engine.presets import PRESETS
from rules.models import RuleVersion


def find_rules(name: str, fingerprint: str | None = None) -> NamedRules:
    """A preset or the newest stored version of a name; with a fingerprint, the newest that has it."""
    if name in PRESETS and fingerprint in (None, RuleSet.preset(name).fingerprint):
        return NamedRules(name, 1, RuleSet.preset(name))
    versions = RuleVersion.objects.filter(name=printable(name)).order_by("-version")
    stored = (versions.filter(fingerprint=fingerprint) if fingerprint else versions).first()
    if stored is None:
        message = Message(
            "There is no rule set %(name)s. The presets are %(presets)s.",
            name=quote(name),
            presets=", ".join(PRESETS),
        )
        raise OptionError("unknown_rules", message)
    return stored.named
