from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import DatabaseError, connection
from django.utils.translation import gettext as _

from rounds.audit.result import AuditResult
from rounds.audit.services import audit_source, save_result
from rounds.management.progress import entries_done, progress_line
from rounds.models import Checkpoint, Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.proofs.checkpoints import read_checkpoint
from rounds.proofs.errors import ProofError
from rounds.sources.queries import find_source
from rules.engine.messages import listing, printable, quote
from rules.management.base import ProductCommand, has_database, prepare_database

LONGEST_CHECKPOINT = 64_000


class Command(ProductCommand):
    help = "Judge every round again, and check all that is stored against the signed log."

    # Other commands set up an empty database. Here that would pass a backup that has lost its records.
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--source", help=f"by default “{DEFAULT_SOURCE}”, or the checkpoint's own")
        which.add_argument("--all", action="store_true", help="audit every source")
        about = "a checkpoint saved earlier, which the log must still extend; may be repeated"
        parser.add_argument(
            "--checkpoint", metavar="FILE", type=Path, action="append", default=[], help=about
        )
        parser.add_argument("--json", action="store_true", help="print one JSON document")

    def handle(self, *args: Any, **options: Any) -> None:
        if not has_database() or Checkpoint._meta.db_table not in connection.introspection.table_names():
            message = _(
                "There is no database here to audit. If this is a backup, it was cut short. "
                "Otherwise, check NIUNIU_DATA and DATABASE_URL."
            )
            self.stop(message)
        prepare_database()
        notes = [self._read_note(path) for path in options["checkpoint"]]
        plan = _plan(options["source"], options["all"], notes)
        reports = [self._audit(source, kept) for source, kept in plan.items()]
        if options["json"]:
            self.print_json(_document(reports))
        else:
            for report in reports:
                self._print(report)
        if not any(report.entries for report in reports):
            self.stderr.write(_("Nothing is recorded here. Check NIUNIU_DATA and DATABASE_URL."))
        others = Source.objects.exclude(pk__in=[source.pk for source in plan]).values_list("name", flat=True)
        if not options["source"] and others:
            note = _("Not audited: %(sources)s. Add --all to audit every source.")
            self.stderr.write(note % {"sources": listing(others)})
        if count := sum(report.problem_count for report in reports):
            self.fail(_("The audit failed. Problems: %(count)s.") % {"count": count})

    def _read_note(self, path: Path) -> str:
        # Reading as text drops the line ends and byte order mark that an editor may have added.
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            note = file.read(LONGEST_CHECKPOINT).rstrip() + "\n"
        try:
            read_checkpoint(note)
        except ProofError as error:
            self.stop(f"{path}: {error}")
        return note

    def _audit(self, source: Source, kept: list[str]) -> AuditResult:
        with progress_line(self.stderr) as show:
            report = audit_source(source, kept=kept, progress=entries_done(show, source.name))
        try:
            save_result(report)
        except DatabaseError as error:
            self.stderr.write(_("The result could not be saved for the admin: %(cause)s") % {"cause": error})
        return report

    def _print(self, report: AuditResult) -> None:
        for problem in report.problems:
            ref = f" {quote(problem.ref)}" if problem.ref else ""
            self.stdout.write(f"{problem.code}{ref}: {problem.to_json()['detail']}")
        summary = _("%(source)s: rounds %(rounds)s, log entries %(entries)s, problems %(problems)s.")
        counts = {"rounds": report.rounds, "entries": report.entries, "problems": report.problem_count}
        self.stdout.write(summary % ({"source": report.source} | {k: f"{n:,}" for k, n in counts.items()}))
        if report.problems and report.facts_hold:
            self.stdout.write(_("The facts are sound. The rebuild command mends the rest from them."))
        elif not report.problems and not report.kept_checkpoints:
            self.stdout.write(
                _("A rollback shows only against a checkpoint that you kept: see --checkpoint.")
            )


def _plan(name: str | None, everything: bool, notes: list[str]) -> dict[Source, list[str]]:
    """The sources to audit, each with its kept checkpoints. One that fits no log fails the first source."""
    owners = [
        Source.objects.filter(checkpoint__origin=printable(read_checkpoint(note).origin)).first()
        for note in notes
    ]
    if name is not None:
        sources = [find_source(name)]
    elif everything:
        sources = list(Source.objects.all())
    else:
        sources = list(filter(None, owners)) or [find_source(DEFAULT_SOURCE)]
    plan: dict[Source, list[str]] = {source: [] for source in sources}
    for note, owner in zip(notes, owners, strict=True):
        plan[owner if owner and owner in plan else sources[0]].append(note)
    return plan


def _document(reports: list[AuditResult]) -> dict[str, Any]:
    return {
        "rounds": sum(report.rounds for report in reports),
        "entries": sum(report.entries for report in reports),
        "sources": [report.source.name for report in reports],
        "problem_count": sum(report.problem_count for report in reports),
        "problems": [
            problem.to_json() | {"source": report.source.name}
            for report in reports
            for problem in report.problems
        ],
    }
