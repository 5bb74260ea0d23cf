"""Finding the rounds that an operator means to withdraw."""

from collections.abc import Sequence

from rounds.drafts.values import read_text
from rounds.models import Import, Round, RoundState, Source
from rounds.queries.filters import LARGEST_ID
from rules import RulesError
from rules.engine.messages import Message, quote

REFS_AT_ONCE = 1000


def find_import(import_id: int, source: Source | None) -> Import:
    imports = Import.objects.filter(source=source) if source else Import.objects.all()
    imported = imports.filter(pk=import_id).first() if 0 < import_id <= LARGEST_ID else None
    if imported is None:
        message = (
            Message("The source %(source)s has no import %(id)s.", source=quote(source), id=import_id)
            if source
            else Message("There is no import %(id)s.", id=import_id)
        )
        raise RulesError("not_found", message, "import")
    return imported


def size_of_import(imported: Import) -> int:
    return Round.objects.filter(imported=imported).count()


def rounds_holding(source: Source, refs: Sequence[str]) -> list[int]:
    """The round under each ref, or the one that last had it. An unknown ref is an error: likely a typo."""
    refs = [read_text(ref) for ref in refs]
    found: dict[str, int] = {}
    for start in range(0, len(refs), REFS_AT_ONCE):
        states = RoundState.objects.filter(source=source, ref__in=refs[start : start + REFS_AT_ONCE])
        # A ref is free only after a withdrawal, so its newest round is its holder.
        found.update(sorted(states.values_list("ref", "round")))
    for ref in refs:
        if ref not in found:
            message = Message(
                "The source %(source)s has no round %(ref)s. Nothing was withdrawn.",
                source=quote(source),
                ref=quote(ref),
            )
            raise RulesError("not_found", message, "ref")
    return list(found.values())
