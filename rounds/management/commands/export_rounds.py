import codecs
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.exports.formats import MEDIA_TYPES, export
from rounds.history.filters import RoundFilterForm
from rounds.history.queries import find_rounds
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import find_source
from rules.management.base import ProductCommand

FILTERS = {
    "player": "rounds that this player sat in",
    "table": "rounds at this table",
    "ref": "the round with this ref",
    "status": "ok, partly_checked, flagged, accepted, corrected, void or withdrawn",
    "type": "rounds with a hand of this type, such as niu_niu; with --player, that player's hand",
    "since": "from this date or ISO time",
    "until": "before this date or ISO time",
    "import": "rounds from the import with this id",
}


class Command(ProductCommand):
    help = "Write a source's rounds, oldest first, as a file that imports again."
    may_be_cut_short = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--source", default=DEFAULT_SOURCE)
        parser.add_argument("--format", choices=MEDIA_TYPES, help="by default --output's ending, or jsonl")
        parser.add_argument("--output", type=Path, metavar="FILE", help="instead of standard output")
        for name, meaning in FILTERS.items():
            parser.add_argument(f"--{name}", help=meaning)

    def handle(self, *args: Any, source: str, output: Path | None, **options: Any) -> None:
        ending = Path(output or "").suffix.lower().lstrip(".")
        extension = options["format"] or (ending if ending in MEDIA_TYPES else "jsonl")
        actor = Actor.of_command("export_rounds").within(find_source(source))
        wanted = RoundFilterForm({name: options[name] for name in FILTERS}, actor).to_filter()
        if not find_rounds(actor, wanted, limit=1):
            warning = _("No round of the source %(name)s matches, so the export is empty.")
            self.stderr.write(warning % {"name": source}, str)
        blocks = export(actor, wanted, extension)
        # Bytes go past the text layer, whose encoding and line ends depend on the system.
        binary = getattr(self.stdout, "buffer", None)
        if output:
            _save(blocks, Path(output))
        elif extension == "xlsx" and (binary is None or self.stdout.isatty()):
            self.stop(_("A workbook cannot be shown here. Name a file with --output."))
        elif binary is None:
            for text in codecs.iterdecode(blocks, "utf-8"):
                self.stdout.write(text, ending="")
        else:
            for block in blocks:
                binary.write(block)
                binary.flush()


def _save(blocks: Iterator[bytes], path: Path) -> None:
    """Write under another name until the file is whole, so that a failure leaves no partial export."""
    in_place = path.is_symlink() or (path.exists() and not path.is_file())  # such as a pipe
    unfinished = path if in_place else path.with_name(f"{path.name}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(blocks)
        if not in_place:
            unfinished.replace(path)
    finally:
        if not in_place:
            unfinished.unlink(missing_ok=True)
