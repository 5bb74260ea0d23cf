"""Withdraws rounds that were recorded by mistake."""

import time
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.bulk import BulkResult, find_import, rounds_holding, withdraw_import, withdraw_rounds
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import find_source
from rules.engine.messages import quote
from rules.management.base import FOUND_PROBLEMS, ProductCommand

# SQLite's waiting writers look for the lock ten times a second. Without a gap they would never get it.
PAUSE_SECONDS = 0.11


class Command(ProductCommand):
    help = (
        "Withdraw rounds that were recorded by mistake. They leave lists and reports, stay in the log, and "
        "their refs are free again. Exit 1 if some have a correction or a dispute, and so need an auditor."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--import", dest="import_id", type=int, metavar="ID", help="a whole import")
        which.add_argument("--ref", nargs="+", action="extend", help="single rounds")
        parser.add_argument("--source", help="by default the import's own, or `default` for refs")
        parser.add_argument("--reason", required=True, help="kept for good; the rounds' players can read it")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        total = BulkResult()
        for tally in self.withdraw(options):
            total.done += tally.done
            total.already += tally.already
            total.skipped += tally.skipped
        self.report(total, as_json=options["json"])
        if total.skipped:
            raise CommandError(_("Some rounds were not withdrawn."), returncode=FOUND_PROBLEMS)

    def withdraw(self, options: dict[str, Any]) -> Iterator[BulkResult]:
        actor, reason, name = Actor.of_command("withdraw_rounds"), options["reason"], options["source"]
        if options["ref"]:
            ids = rounds_holding(find_source(name or DEFAULT_SOURCE), options["ref"])
            yield withdraw_rounds(round_ids=ids, reason=reason, actor=actor)
            return
        imported = find_import(options["import_id"], find_source(name) if name else None)
        after: int | None = 0
        done = 0
        while after is not None:
            tally, after = withdraw_import(imported=imported, reason=reason, actor=actor, after=after)
            done += tally.done
            if after and options["verbosity"]:
                self.stderr.write(_("Withdrawn so far: %(count)s") % {"count": done}, style_func=str)
            yield tally
            time.sleep(PAUSE_SECONDS if after else 0)

    def report(self, total: BulkResult, *, as_json: bool) -> None:
        if as_json:
            left = [
                {"id": skipped.round_id, "ref": skipped.ref, "detail": str(skipped.why)}
                for skipped in total.skipped
            ]
            self.print_json({"withdrawn": total.done, "already_withdrawn": total.already, "left": left})
            return
        self.stdout.write(
            _("Withdrawn: %(done)s. Already withdrawn: %(already)s. Left alone: %(left)s.")
            % {"done": total.done, "already": total.already, "left": len(total.skipped)}
        )
        for skipped in total.skipped:
            self.stdout.write(f"{quote(skipped.ref)}: {skipped.why}")
