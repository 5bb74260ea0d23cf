"""Checks a log as it reads with the options given, or else under a layout that is worked out."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from typing import Any

from rounds.checking.examination import Examination, UsualRules
from rounds.checking.findings import Findings
from rounds.checking.first_records import first_records
from rounds.checking.survey import ShowProgress
from rounds.core.conventions import Conventions
from rounds.core.profile import Profile
from rounds.reading.options import Reading
from rounds.reading.packing import Member
from rounds.reading.stop import Stop
from rules import RuleSet
from rules.engine.messages import printable
from rules.engine.named import NamedRules


def check_files(
    *,
    files: Sequence[Member],
    reading: Reading,
    options: Mapping[str, Any],
    rules: NamedRules | None = None,
    usual: UsualRules | None = None,
    own_rules: bool = True,
    show_progress: ShowProgress = lambda phase, share: None,
) -> Findings:
    """`options` are the profile's, as they were given. Without `rules`, they are worked out.

    With `own_rules`, a round that names its rules is judged under them, as an import would judge it.
    """
    name = printable(", ".join(file.name for file in files))
    # Times play no part in a verdict, so any zone will do.
    reading = replace(reading, conventions=replace(reading.conventions, zone=reading.conventions.zone or UTC))

    def attempt(reading: Reading, options: Mapping[str, Any]) -> tuple[Findings, Stop | None]:
        findings = Findings(name, profile=dict(options))
        try:
            Examination(findings, rules, usual, show_progress).run(files, reading, own_rules=own_rules)
        except Stop as stop:
            if stop.attr == "date_order" and not reading.conventions.profile.date_order:
                return attempt(reading.with_profile(date_order="dmy"), options)
            return Findings(name, [stop.message], profile=dict(options)), stop
        return findings, None

    plain, stop = attempt(reading, options)
    is_settled = not plain.failure and plain.unpaid < plain.rounds
    # A doubt that an option settles would meet any other reading too.
    if is_settled or options.get("mapping") or (stop and stop.attr not in ("columns", "mapping", None)):
        return plain
    show_progress("layout", 0)
    # Imported late, so that the site starts without loading NumPy.
    from rounds.checking.inference.layout import NoLayout, infer_layout

    try:
        layout = infer_layout(first_records(files, reading))
    except NoLayout as error:
        return replace(plain, failure=list(error.steps)) if stop and stop.attr else plain
    except Stop:
        return plain
    options = layout.options | {name: value for name, value in options.items() if name != "columns"}
    reading = replace(
        reading, conventions=replace(reading.conventions, profile=Profile.from_options(options))
    )
    inferred, _stop = attempt(replace(reading, chosen=replace(reading.chosen, columns={})), options)
    inferred.layout, inferred.learnt = layout, layout.options | inferred.learnt
    return plain if inferred.failure and not stop and plain.rules else inferred


def plain_reading() -> Reading:
    """With no option, and no database: of the rules that a round may name, only the presets are known."""

    def find_preset(name: str, _fingerprint: str | None) -> NamedRules:
        return NamedRules.of(RuleSet.from_options({"base": name}))

    return Reading(Conventions(find_preset("classic", None), find_preset))
