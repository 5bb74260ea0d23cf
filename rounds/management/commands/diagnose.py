from argparse import ArgumentParser
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC
from typing import Any

import tomli_w
from django.utils.translation import gettext as _

from rounds.diagnosis import Diagnosis, diagnose
from rounds.imports.reading.files import read_drafts
from rounds.management.reading_options import add_reading_options, paths_of, read_reading_options
from rules.engine.messages import quote
from rules.engine.named import NamedRules
from rules.engine.rule_set import CLASSIC
from rules.management.base import ProductCommand

REFS_SHOWN = 100
# Past this share of rounds, the cause is more likely the reading or a change of rules than faults.
DOUBTFUL_SHARE = 0.2


class Command(ProductCommand):
    help = (
        "Find the simplest rule set that explains a file's claimed types and payouts. "
        "Prints TOML that --rules and add_rules take, with the reasons as comments. Nothing is recorded."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_reading_options(parser)
        parser.add_argument("--json", action="store_true", help="print one JSON document instead")

    def handle(self, *args: Any, **options: Any) -> None:
        _source, reading = read_reading_options(options)
        # The source's own rules could refuse cards that the game deals, and times play no part here.
        conventions = replace(
            reading.conventions, rules=NamedRules.of(CLASSIC), zone=reading.conventions.zone or UTC
        )
        found = diagnose(
            read_drafts(paths_of(options), replace(reading, conventions=conventions), any_play=True)
        )
        if not found.rounds:
            self.stop(_("No round in this file can be read. import_rounds --dry-run says why."))
        if found.unchecked == found.rounds:
            self.stop(
                _(
                    "No round reports a type or a payout. If a column holds them, "
                    "name it: --column coins=paid."
                )
            )
        if options["json"]:
            self.print_json(_document(found))
        else:
            comments = "".join(f"# {line}".rstrip() + "\n" for line in _report(found))
            self.stdout.write(f"{comments}\n{tomli_w.dumps(found.options)}")
        if len(found.unexplained) > DOUBTFUL_SHARE * (found.rounds - found.unchecked):
            warning = _(
                "Even these rules leave many rounds unexplained. "
                "The file may mix rooms with different rules, or its cards, types or stakes may be misread."
            )
            self.stderr.write(warning, self.style.WARNING)


def _document(found: Diagnosis) -> dict[str, Any]:
    return {
        "options": found.options,
        "rounds": found.rounds,
        "unexplained": found.unexplained,
        "unchecked": found.unchecked,
        "refused": found.refused,
        "differences": [str(sentence) for sentence in found.differences],
        "undecided": found.undecided_options,
    }


def _report(found: Diagnosis) -> Iterator[str]:
    checked = found.rounds - found.unchecked
    counts = {"explained": f"{checked - len(found.unexplained):,}", "rounds": f"{checked:,}"}
    yield _("Rounds that these rules explain: %(explained)s of %(rounds)s.") % counts
    if found.unchecked:
        yield _("Left out for reporting no type and no payout: %(count)s.") % {"count": found.unchecked}
    if found.refused:
        yield _("Left out as refused: %(count)s. import_rounds --dry-run says why.") % {
            "count": found.refused
        }
    yield ""
    if found.differences:
        yield _("They differ from the nearest preset, %(preset)s, in this:") % {"preset": found.preset}
        yield from (f"  - {sentence}" for sentence in found.differences)
    else:
        yield _("They are the preset %(preset)s.") % {"preset": found.preset}
    if found.undecided:
        yield from ("", _("The file cannot decide:"))
        yield from (f"  - {sentence}" for sentence in found.undecided)
    if found.unexplained:
        yield from ("", _("Unexplained, and so probably real faults:"))
        # A line break in a ref would end the comment.
        yield from (
            f"  - {ref if ref.isprintable() else quote(ref)}" for ref in found.unexplained[:REFS_SHOWN]
        )
        if len(found.unexplained) > REFS_SHOWN:
            yield _("--json lists all %(count)s.") % {"count": len(found.unexplained)}
