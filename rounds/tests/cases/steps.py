"""Short ways to work a case, each from the round as it now stands."""

from rounds.cases.case import load_cases
from rounds.cases.queries import with_rounds
from rounds.cases.services import decide, open_dispute
from rounds.core.read_round import read_round
from rounds.ledger.record import record_rounds
from rounds.models import Import, Source
from rounds.sources.queries import conventions_of
from rounds.tests.support import OPERATOR, a_round


def case_of(round_id):
    return load_cases([round_id])[0]


def basis(round_id):
    return case_of(round_id).basis


def nets(round_id):
    return {hand.player: hand.net / 100 for hand in case_of(round_id).record.hands}


def correct(round_id, actor, kind="resettle", reason="Paid twice.", **more):
    return decide(kind, round_id=round_id, reason=reason, basis=basis(round_id), actor=actor, **more)


def dispute(round_id, player="bob", message="I lost too much."):
    return open_dispute(round_id=round_id, player=player, message=message, actor=OPERATOR)


def set_limit(points):
    Source.objects.update(approval_limit=points * 100)


def an_import(source, count, start=0, name="night.csv"):
    """An import of so many rounds, and their ids."""
    imported = Import.objects.create(source=source, name=name, digest=f"{name} {start}", by=OPERATOR.by)
    conventions = conventions_of(source)
    drafts = [read_round(a_round(f"N{number}"), conventions) for number in range(start, start + count)]
    results = record_rounds(source=source, drafts=drafts, actor=OPERATOR, import_id=imported.pk)
    return imported, [result.record.id for result in results]


def status_path(opened):
    return with_rounds(OPERATOR, [opened])[0].status_path


def case_path(round_id):
    return f"/admin/rounds/round/{round_id}/change/"
