"""What `withdraw_rounds` and `rejudge_rounds` share: which rounds they work on, and how they report."""

import time
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from typing import Any

from django.utils.translation import gettext as _

from rounds.cases.bulk import BulkResult, batches_of_import, find_import, rounds_holding
from rounds.models import Import
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import find_source
from rules.engine.messages import quote
from rules.management.base import ProductCommand

# SQLite's waiting writers look for the lock ten times a second. Without a gap they would never get it.
PAUSE_SECONDS = 0.11


class RoundsCommand(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--import", dest="import_id", type=int, metavar="ID", help="a whole import")
        which.add_argument("--ref", nargs="+", action="extend", help="single rounds")
        parser.add_argument("--source", help="by default the import's own, or `default` for refs")
        parser.add_argument("--reason", required=True, help="kept for good; the rounds' players can read it")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def chosen(self, options: dict[str, Any], *, live: bool) -> tuple[Import | None, Iterable[list[int]]]:
        """The import, if a whole one is named, and the ids of the rounds in batches."""
        if options["ref"]:
            return None, [rounds_holding(find_source(options["source"] or DEFAULT_SOURCE), options["ref"])]
        imported = find_import(
            options["import_id"], find_source(options["source"]) if options["source"] else None
        )
        return imported, batches_of_import(imported, live=live)

    def add_up(self, batches: Iterator[BulkResult], options: dict[str, Any]) -> BulkResult:
        """Run the batches, with a pause and a line of progress between them."""
        total = BulkResult()
        for number, batch in enumerate(batches):
            total.add(batch)
            if number and options["verbosity"]:
                self.stderr.write(_("Done so far: %(count)s") % {"count": total.done}, style_func=str)
            time.sleep(PAUSE_SECONDS)
        return total

    def report(
        self, total: BulkResult, options: dict[str, Any], counts: dict[str, int], summary: str
    ) -> None:
        if options["json"]:
            left = [{"id": round_id, "ref": ref, "detail": str(why)} for round_id, ref, why in total.skipped]
            self.print_json({**counts, "left": left})
            return
        self.stdout.write(summary)
        for skipped in total.skipped:
            self.stdout.write(f"{quote(skipped.ref)}: {skipped.why}")
