from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

import tomli_w
from django.utils.translation import gettext as _

from rounds.checking.check import check_files
from rounds.checking.diagnosis import Diagnosis
from rounds.checking.findings import Findings
from rounds.imports.wording import PHASE_LABELS
from rounds.management.progress import progress_bar
from rounds.management.reading_options import add_reading_options, paths_of, read_checking_options
from rounds.reading.files import opened
from rules.engine.messages import join_sentences, quote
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
        add_reading_options(parser, several=True)
        parser.add_argument("--json", action="store_true", help="print one JSON document instead")

    def handle(self, *args: Any, **options: Any) -> None:
        reading, profile = read_checking_options(options)
        with opened(paths_of(options)) as files, progress_bar(self.stderr) as show:
            findings = check_files(
                files=files,
                reading=reading,
                options=profile,
                own_rules=False,
                show_progress=lambda phase, share: show(str(PHASE_LABELS[phase]), share),
            )
        found = findings.diagnosis
        if found is None:
            self.stop(join_sentences(map(str, findings.failure)))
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
            self.print_json(_document(found, findings))
        else:
            comments = "".join(f"# {line}".rstrip() + "\n" for line in _report(found, findings))
            self.stdout.write(f"{comments}\n{tomli_w.dumps(found.options)}")
        if len(found.unexplained) > DOUBTFUL_SHARE * (found.rounds - found.unchecked):
            warning = _(
                "Even these rules leave many rounds unexplained. "
                "The file may mix rooms with different rules, or its cards, types or stakes may be misread."
            )
            self.stderr.write(warning, self.style.WARNING)


def _document(found: Diagnosis, findings: Findings) -> dict[str, Any]:
    return {
        "options": found.options,
        "rounds": found.rounds,
        "unexplained": found.unexplained,
        "unchecked": found.unchecked,
        "refused": found.refused,
        "differences": [str(sentence) for sentence in found.differences],
        "undecided": found.undecided_options,
        "undecided_rounds": [fault.ref for fault in findings.undecided],
        "codes": {name: value for name, value in findings.learnt.items() if name != "mapping"},
    }


def _report(found: Diagnosis, findings: Findings) -> Iterator[str]:
    checked = found.rounds - found.unchecked
    counts = {
        "explained": f"{checked - len(found.unexplained) - len(findings.undecided):,}",
        "rounds": f"{checked:,}",
    }
    yield _("Rounds that these rules explain: %(explained)s of %(rounds)s.") % counts
    if found.unchecked:
        yield _("Left out for reporting no type and no payout: %(count)s.") % {"count": found.unchecked}
    if found.refused:
        yield _("Left out as refused: %(count)s. import_rounds --dry-run says why.") % {
            "count": found.refused
        }
    if findings.learnt:
        yield from ("", _("It was read with these options, which check_log --save-profile saves:"))
        yield from (f"  {line}" for line in findings.profile_text.splitlines())
    yield ""
    if found.differences:
        yield _("They differ from the nearest preset, %(preset)s, in this:") % {"preset": found.preset}
        yield from (f"  - {sentence}" for sentence in found.differences)
    else:
        yield _("They are the preset %(preset)s.") % {"preset": found.preset}
    if found.undecided:
        yield from ("", _("The file cannot decide:"))
        yield from (f"  - {sentence}" for sentence in found.undecided)
    undecided = [fault.ref for fault in findings.undecided]
    for heading, refs in (
        (_("Undecided, because only such an option makes them right or wrong:"), undecided),
        (_("Unexplained, and so probably real faults:"), found.unexplained),
    ):
        if refs:
            yield from ("", heading)
        # A line break in a ref would end the comment.
        yield from (f"  - {ref if ref.isprintable() else quote(ref)}" for ref in refs[:REFS_SHOWN])
        if len(refs) > REFS_SHOWN:
            yield _("--json lists all %(count)s.") % {"count": len(refs)}
