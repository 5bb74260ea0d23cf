"""Judges recorded rounds again under other rules."""

from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.bulk import BulkResult
from rounds.cases.commands import RoundsCommand
from rounds.cases.replacing import preview_rejudging, rejudge_rounds
from rounds.core.record import Status
from rounds.management.reading_options import resolve_schedule
from rules.management.base import COULD_NOT_RUN, FOUND_PROBLEMS


class Command(RoundsCommand):
    help = (
        "Replace rounds by the same rounds under other rules. What the game has applied stays counted. "
        "Exit 1 if some were left alone, because they need an auditor or cannot be played under those rules."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--rules", help="a preset, a stored name or a file; by default the source's")
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would happen, and change nothing"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        flagged: Counter[str] = Counter(flagged_before=0, flagged_after=0)
        total = self.add_up(self.rejudge(options, flagged), options)
        counts = {"replaced": total.done, "unchanged": total.already}
        if options["dry_run"]:
            summary = _(
                "Nothing was changed. To replace: %(done)s, of which %(flagged_before)s are flagged now and "
                "%(flagged_after)s would be. Under these rules already: %(already)s. Left alone: %(left)s."
            )
            counts |= flagged
        else:
            summary = _("Replaced: %(done)s. Under these rules already: %(already)s. Left alone: %(left)s.")
        self.report(total, options, counts, summary % (total.counts | counts))
        if total.skipped:
            raise CommandError(_("Some rounds were not replaced."), returncode=FOUND_PROBLEMS)

    def rejudge(self, options: dict[str, Any], flagged: Counter[str]) -> Iterator[BulkResult]:
        actor = Actor.of_command("rejudge_rounds")
        rules = resolve_schedule(options["rules"]) if options["rules"] else None
        if rules and rules.unconfirmed:
            raise CommandError(
                _("The rules have a section with confirmed = false. Set it to true or delete it."),
                returncode=COULD_NOT_RUN,
            )
        for ids in self.chosen(options, live=True)[1]:
            if not options["dry_run"]:
                yield rejudge_rounds(
                    bases=dict.fromkeys(ids), rules=rules, reason=options["reason"], actor=actor
                )
                continue
            for batch in preview_rejudging(ids, rules, actor):
                for plan in batch.plans:
                    flagged["flagged_before"] += plan.case.record.status is Status.FLAGGED
                    flagged["flagged_after"] += plan.standing.status is Status.FLAGGED
                yield batch.result
