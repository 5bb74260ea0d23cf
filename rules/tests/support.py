from pathlib import Path

from rules import RuleSet

GOLDEN = Path(__file__).parent / "golden"


def rules_from(given):
    return RuleSet.preset(given) if isinstance(given, str) else RuleSet.from_options(given)
