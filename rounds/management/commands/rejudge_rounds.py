from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.bulk import BulkResult
from rounds.cases.commands import RoundsCommand
from rounds.cases.replacing import preview_rejudging, rejudge_rounds
from rounds.management.reading_options import resolve_schedule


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
        actor = Actor.of_command("rejudge_rounds")
        rules = resolve_schedule(options["rules"]) if options["rules"] else None
        if rules and rules.unconfirmed:
            self.stop(_("The rules have a section with confirmed = false. Set it to true or delete it."))

        def work(ids: list[int], _imported: object) -> BulkResult:
            if options["dry_run"]:
                return preview_rejudging(ids, rules, actor)
            return rejudge_rounds(
                bases=dict.fromkeys(ids), rules=rules, reason=options["reason"], actor=actor
            )

        total = self.work_through(options, work, live=True)
        counts = {"replaced": total.done, "unchanged": total.already}
        summary = _("Replaced: %(done)s. Under these rules already: %(already)s. Left alone: %(left)s.")
        if options["dry_run"]:
            counts |= {"flagged_before": total.flagged_before, "flagged_after": total.flagged_after}
            summary = _(
                "Nothing was changed. To replace: %(done)s, of which %(flagged_before)s are flagged now and "
                "%(flagged_after)s would be. Under these rules already: %(already)s. Left alone: %(left)s."
            )
        self.report(total, options, counts, summary, _("Some rounds were not replaced."))
