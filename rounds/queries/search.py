"""How staff find a round, a dispute or a refusal from what a player tells them. Names match exactly."""

from dataclasses import replace

from django.db.models import Q

from rounds.models import Dispute, Player, Refusal, RoundState
from rounds.queries.filters import RoundFilter, instant
from rounds.queries.rounds import Cursor, find_rounds
from rounds.queries.scope import Scope

MOST_MATCHES = 500
# Refusals have no players to index, only raw text, so one search reads this many and offers to go on.
REFUSALS_AT_ONCE = 2000


def rounds_called(scope: Scope, ref: str) -> list[int]:
    """Newest first, withdrawn ones included."""
    # Without the source in the query, no database is tempted away from the index of refs.
    found = RoundState.objects.filter(ref=ref).values_list("round", "source")[:MOST_MATCHES]
    visible = set(scope.sources().values_list("pk", flat=True))
    return sorted((round_id for round_id, source_id in found if source_id in visible), reverse=True)


def search_rounds(
    scope: Scope, word: str, wanted: RoundFilter, after: Cursor | None, limit: int
) -> list[Cursor]:
    """`word` is taken for a player where there is one of that name, and otherwise for a table."""
    if word:
        field = "player" if scope.narrow(Player.objects.filter(name=word)).exists() else "table"
        if getattr(wanted, field) not in ("", word):
            return []
        wanted = replace(wanted, player=word) if field == "player" else replace(wanted, table=word)
    return find_rounds(scope, wanted, after=after, limit=limit)


def disputes_about(scope: Scope, word: str) -> list[int]:
    """Those of the round with this ref, or of the player with this name."""
    players = list(Player.objects.filter(name=word).values_list("pk", flat=True))
    found = Dispute.objects.filter(Q(round__in=rounds_called(scope, word)) | Q(player__in=players))
    return list(found.values_list("pk", flat=True))


def refusals_called(scope: Scope, ref: str) -> list[int]:
    found = Refusal.objects.filter(ref=ref).values_list("pk", "source")[:MOST_MATCHES]
    visible = set(scope.sources().values_list("pk", flat=True))
    return sorted((pk for pk, source_id in found if source_id in visible), reverse=True)


def search_refusals(
    scope: Scope, word: str, wanted: RoundFilter, *, code: str, before: int | None, limit: int
) -> tuple[list[int], int | None]:
    """Newest first, and the id to go on before. There may be more even where this page is empty."""
    older = Refusal.objects.filter(pk__lt=before) if before else Refusal.objects.all()
    window = list(older.order_by("-pk").values_list("pk", flat=True)[: REFUSALS_AT_ONCE + 1])
    if not window:
        return [], None
    last = window[:REFUSALS_AT_ONCE][-1]
    in_sources = Q(pk__in=[])
    for source in scope.sources():
        period = {"played_at__gte": wanted.since, "played_at__lt": wanted.until}
        in_sources |= Q(
            source=source, **{lookup: instant(at, source.zone) for lookup, at in period.items() if at}
        )
    rows = Refusal.objects.filter(in_sources, pk__range=(last, window[0]))
    for text in filter(None, (word, wanted.player)):
        rows = rows.filter(raw__contains=text)
    rows = rows.filter(
        **{field: value for field, value in {"table": wanted.table, "code": code}.items() if value}
    )
    ids = list(rows.order_by("-pk").values_list("pk", flat=True)[: limit + 1])
    if len(ids) > limit:
        return ids[:limit], ids[limit - 1]
    return ids, last if len(window) > REFUSALS_AT_ONCE else None
