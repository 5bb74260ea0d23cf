"""What `withdraw_rounds` and `rejudge_rounds` share: which rounds they work on, and how they report."""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from typing import Any

from django.utils.translation import gettext as _

from rounds.cases.bulk import BulkResult, batches_of_import
from rounds.ledger.sql import any_text
from rounds.ledger.turns import PAUSE_SECONDS
from rounds.models import Import, RoundState
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import find_source
from rules.engine.messages import quote
from rules.engine.values import read_text
from rules.management.base import ProductCommand


class RoundsCommand(ProductCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group(required=True)
        which.add_argument("--import", dest="import_id", type=int, metavar="ID", help="a whole import")
        which.add_argument("--ref", nargs="+", action="extend", help="single rounds")
        parser.add_argument("--source", help="by default the import's own, or `default` for refs")
        parser.add_argument("--reason", required=True, help="kept for good; the rounds' players can read it")
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")

    def work_through(
        self, options: dict[str, Any], work: Callable[[list[int], Import | None], BulkResult], *, live: bool
    ) -> BulkResult:
        """Give `work` the chosen rounds' ids a batch at a time, with their import if a whole one is named."""
        imported, total = None if options["ref"] else self._import(options), BulkResult()
        batches = batches_of_import(imported, live=live) if imported else [self._ids(options)]
        for number, ids in enumerate(batches):
            total.add(work(ids, imported))
            if number and options["verbosity"]:
                self.stderr.write(_("Done so far: %(count)s") % {"count": total.done}, style_func=str)
            time.sleep(PAUSE_SECONDS)
        return total

    def report(
        self, total: BulkResult, options: dict[str, Any], counts: dict[str, int], summary: str, failure: str
    ) -> None:
        if options["json"]:
            left = [{"id": round_id, "ref": ref, "detail": str(why)} for round_id, ref, why in total.skipped]
            self.print_json({**counts, "left": left})
        else:
            lines = [summary % total.counts, *(f"{quote(ref)}: {why}" for _id, ref, why in total.skipped)]
            self.stdout.write("\n".join(lines))
        if total.skipped:
            self.fail(failure)

    def _import(self, options: dict[str, Any]) -> Import:
        pk, source = options["import_id"], options["source"] and find_source(options["source"])
        if imported := Import.objects.filter(pk=pk, **({"source": source} if source else {})).first():
            return imported
        if source:
            self.stop(_("The source %(source)s has no import %(id)s.") % {"source": quote(source), "id": pk})
        self.stop(_("There is no import %(id)s.") % {"id": pk})

    def _ids(self, options: dict[str, Any]) -> list[int]:
        source, refs = find_source(options["source"] or DEFAULT_SOURCE), list(map(read_text, options["ref"]))
        states = RoundState.objects.filter(source=source, ref__in=any_text(refs))
        # A ref is free only after a withdrawal, so its newest round is its holder.
        found = dict(sorted(states.values_list("ref", "round")))
        for ref in refs:
            if ref not in found:
                lacking = _("The source %(source)s has no round %(ref)s. Nothing was changed.")
                self.stop(lacking % {"source": quote(source), "ref": quote(ref)})
        return list(found.values())
