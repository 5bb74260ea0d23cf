"""Turns a reported round into a draft or a refusal. Every way of recording a round begins here."""

from collections.abc import Mapping, Sequence
from operator import attrgetter

from rounds.core.conventions import Conventions
from rounds.core.draft import Draft, DraftBettor, DraftHand, Flaw, Refused
from rounds.core.schedule import as_text
from rounds.core.times import is_ahead_of_clock, out_of_range
from rules import RulesError
from rules.engine.messages import Message
from rules.engine.reading import is_shared, read_bettors, read_fields, read_hands
from rules.engine.values import LONGEST_NAME

_OWN_FIELDS = {"ref", "played_at", "table", "bid", "partial", "hands_dealt", "hands", "bettors"}
_OWN_FIELDS |= {"card_codes", "rules", "rules_options"}
# Far more than a game has settings for a room, and few enough that a wide record costs no memory.
MOST_OTHER_FIELDS = 50


def read_round(data: object, conventions: Conventions) -> Draft | Refused:
    """Read one round. Every flaw is collected, because the refusal must carry the first code that fits."""
    if not isinstance(data, dict):
        cause = Message("A round is an object with ref, played_at and hands.")
        return Refused([Flaw("malformed", cause)], data)
    flaws: list[Flaw] = []
    fields = read_fields(data, conventions.round_readers, ("ref", "played_at"), flaws)
    ref, table, bid = fields.get("ref", ""), fields.get("table", ""), fields.get("bid", 1)

    played_at, rules, named = fields.get("played_at"), conventions.rules, conventions.rules_named
    try:
        own = conventions.named_rules(data.get("rules"), data.get("rules_options"))
        rules, named = own or conventions.rules_for(data, table, played_at), named or own is not None
    except RulesError as error:
        flaws.append(Flaw.of(error, "rules"))

    partial, shared = bool(fields.get("partial")), "bettors" in data and is_shared(data)
    # Only at a whole table must every hand have a player, who has staked whatever they were paid on.
    is_whole_table, hands_dealt = not (partial or shared), fields.get("hands_dealt")
    hands = read_hands(
        data.get("hands"),
        conventions.hand_readers,
        ("player", "cards") if is_whole_table else ("cards",),
        flaws,
        rules=rules.rule_set,
        bid=bid,
        card_codes=fields.get("card_codes"),
        partial=partial,
        hands_dealt=hands_dealt or 0,
    )
    bettors: Sequence[DraftBettor] = ()
    if shared:
        readers = conventions.bettor_readers
        bettors = read_bettors(
            data["bettors"], readers, flaws, hands=hands, rules=rules.rule_set, bid=bid, partial=partial
        )
    if hands:
        if is_whole_table:
            flaws += _unstaked_payouts(hands)
        if hands_dealt is not None:
            flaws += _miscounted(hands_dealt, len(hands), partial)
        flaws += _seat(hands)
    too_early = []
    if played_at and is_ahead_of_clock(played_at):
        played_at, too_early = None, [Flaw.of(out_of_range(data["played_at"]), "played_at")]
    if flaws:
        return Refused(too_early + flaws, data, ref, table, played_at)
    draft = Draft(
        ref, fields["played_at"], table, rules, named, bid, hands, data, shared=shared, bettors=bettors
    )
    draft.fields = other_fields(data)
    if partial:
        _note_what_is_missing(draft, "bid" in fields, hands_dealt or len(hands))
    return Refused(too_early, data, ref, table, early=draft) if too_early else draft


def other_fields(data: Mapping[str, object]) -> dict[str, str]:
    """The round's top-level scalars that are no part of our JSON form, as text. Blank ones are left out."""
    fields: dict[str, str] = {}
    for name, value in data.items():
        if name not in _OWN_FIELDS and 0 < len(text := as_text(value)) <= LONGEST_NAME:
            fields[name] = text
            if len(fields) == MOST_OTHER_FIELDS:
                break
    return fields


def _note_what_is_missing(draft: Draft, has_bid: bool, hands_dealt: int) -> None:
    """A round that calls itself partial but lacks nothing stays whole."""
    draft.hands_missing = hands_dealt - len(draft.hands)
    if draft.shared:
        # Nothing shows whether bettors are missing.
        draft.partial = True
        return
    if not has_bid and draft.rules.rule_set.has_banker:
        draft.bid = None
    draft.partial = (
        draft.bid is None
        or draft.hands_missing > 0
        or any(not hand.player or (hand.bet is None and not hand.banker) for hand in draft.hands)
    )


def _miscounted(hands_dealt: int, given: int, partial: bool) -> list[Flaw]:
    counts = {"dealt": hands_dealt, "given": given}
    if hands_dealt < given:
        cause = Message(
            "The round has %(given)s hands, so %(dealt)s cannot be all that were dealt.", **counts
        )
    elif hands_dealt > given and not partial:
        cause = Message(
            "Only %(given)s of the %(dealt)s hands are here. Give them all, or mark the round partial.",
            **counts,
        )
    else:
        return []
    return [Flaw("bad_value", cause, "hands_dealt")]


def _unstaked_payouts(hands: list[DraftHand]) -> list[Flaw]:
    is_staked = any(hand.bet is not None and not hand.banker for hand in hands)
    if is_staked or all(hand.paid is None for hand in hands):
        return []
    cause = Message("A payout is reported, but there is no bet to check it against.")
    players = [position for position, hand in enumerate(hands) if not hand.banker]
    return [Flaw("missing_field", cause, "bet", hand=position) for position in players]


def _seat(hands: list[DraftHand]) -> list[Flaw]:
    """Put the hands in seat order. Without seats, that is the order they came in."""
    seats = [hand.seat for hand in hands]
    if max(seats) < 0:
        for seat, hand in enumerate(hands, 1):
            hand.seat = seat
        return []
    if min(seats) < 0:
        cause = Message("This hand has no seat, though others in the round have.")
        return [Flaw("bad_value", cause, "seat", hand=seats.index(-1))]
    if len(set(seats)) < len(seats):
        position = next(position for position, seat in enumerate(seats) if seat in seats[:position])
        cause = Message("Two hands are in seat %(seat)s.", seat=seats[position])
        return [Flaw("bad_value", cause, "seat", hand=position)]
    hands.sort(key=attrgetter("seat"))
    return []
