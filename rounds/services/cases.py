"""What every write about a stored round shares: the lock, the check against the log, the derived rows."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.http import Http404

from rounds.drafts.values import LONGEST_MESSAGE, read_text
from rounds.models import Source, StaffNote
from rounds.queries.cases import Case, get_case, load_cases
from rounds.queries.filters import LARGEST_ID
from rounds.queries.integrity import check_rounds
from rounds.queries.scope import Scope
from rounds.services.casework import derive_casework
from rounds.services.derived import derive_again
from rounds.services.errors import require
from rounds.services.log import Log, open_log
from rules import RulesError
from rules.engine.messages import Message


class Lapsed(RulesError):
    def __init__(self) -> None:
        message = Message("Something happened to this round after you opened it. Look at it again.")
        super().__init__("conflict", message)


@contextmanager
def open_cases(source: Source, ids: Sequence[int], actor: Scope) -> Iterator[tuple[Log, list[Case]]]:
    """Rounds of one source as they are under its lock. What is derived from them follows on the way out."""
    with open_log(source, actor.by) as log:
        cases = load_cases(ids)
        before, size = [case.record for case in cases], log.size
        check_rounds(before, source.pk, log.head)
        yield log, cases
        if log.size > size:
            derive_casework(derive_again(log, before))


@contextmanager
def open_case(round_id: int, actor: Scope, basis: int | None) -> Iterator[tuple[Log, Case]]:
    """`basis` is None only where nothing is decided: opening a dispute, marking a correction applied."""
    source = actor.sources().filter(round=round_id).first() if round_id <= LARGEST_ID else None
    if source is None:
        raise Http404
    with open_cases(source, [round_id], actor) as (log, cases):
        if not cases or not actor.view_of(cases[0].record):
            raise Http404
        if basis is not None:
            check_basis(cases[0], basis)
        yield log, cases[0]


def check_basis(case: Case, basis: int) -> None:
    if basis != case.basis:
        raise Lapsed


def add_note(*, round_id: int, text: str, actor: Scope) -> StaffNote:
    require(actor.is_staff)
    case = get_case(actor, round_id)
    text = read_words(text, "text", Message("Write the note first."))
    return StaffNote.objects.create(round_id=case.record.id, by=actor.by, text=text)


def read_reason(reason: object) -> str:
    return read_words(reason, "reason", Message("Give a reason. It is kept with the round for good."))


def read_words(value: object, attr: str, missing: Message) -> str:
    try:
        text = read_text("" if value is None else value, LONGEST_MESSAGE)
    except RulesError as error:
        raise RulesError(error.code, error.message, attr) from None
    if not text:
        raise RulesError("missing_field", missing, attr)
    return text
