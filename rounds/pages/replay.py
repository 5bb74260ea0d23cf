from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from rounds.models import Source
from rounds.pages.access import signed_in
from rounds.queries.filters import RoundFilter
from rounds.queries.replay import replay_of
from rounds.queries.rounds import Cursor, find_rounds, get_round
from rounds.queries.scope import Scope
from rounds.records.round import RoundRecord
from rounds.wording import describe_finding


@require_safe
@signed_in
def replay(request: HttpRequest, scope: Scope, round_id: int) -> HttpResponse:
    record = get_round(scope, round_id)
    source = Source.objects.get(pk=record.source_id)
    steps, hands = replay_of(record)
    context = {
        "record": record,
        "source": source,
        "steps": steps,
        "hands": hands,
        "centre": next(each for each in hands if each.is_centre),
        "findings": [describe_finding(finding) for finding in record.findings],
        "settlements": [
            (
                each,
                [
                    (hand.name, each.entries[hand.seat])
                    for hand in record.hands
                    if each.entries.get(hand.seat)
                ],
            )
            for each in record.settlements
        ],
        "own_ids": scope.player_ids,
        "earlier": _neighbour(scope.within(source), record, later=False),
        "later": _neighbour(scope.within(source), record, later=True),
    }
    return render(request, "rounds/replay.html", context)


def _neighbour(scope: Scope, record: RoundRecord, *, later: bool) -> int | None:
    found = find_rounds(scope, RoundFilter(), after=Cursor.at(record), limit=1, oldest_first=later)
    return found[0].round_id if found else None
