"""The one door. Whatever a round arrives as, `read_round` makes it a draft or refuses it."""

from collections.abc import Iterator, Mapping
from functools import partial
from operator import attrgetter
from typing import Any

from rounds.core.conventions import Conventions, FieldReader, FieldReaders
from rounds.core.draft import NO_CARDS, Draft, DraftHand, Fault, Refused
from rules import RulesError, RuleSet, parse_hand
from rules.engine.classify import check_deck
from rules.engine.messages import Message, quote
from rules.engine.table import table_faults

# What an unreadable field counts as while the rest is checked, so that it is not also reported missing.
_STAND_INS = {
    "ref": "",
    "table": "",
    "player": "",
    "cards": NO_CARDS,
    "bet": 1,
    "paid": 0,
    "bid": 1,
    "seat": -1,
}


def read_round(data: object, conventions: Conventions) -> Draft | Refused:
    """Every fault is collected, because the refusal must carry the first code that fits."""
    if not isinstance(data, dict):
        return Refused(
            [Fault("malformed", Message("A round is an object with ref, played_at and hands."))], data
        )
    faults: list[Fault] = []
    fields = _read_fields(data, conventions.round_readers, ("ref", "played_at"), None, faults)
    ref, table, bid = fields.get("ref", ""), fields.get("table", ""), fields.get("bid", 1)

    rules, named = conventions.rules, conventions.rules_named
    if data.get("rules") not in (None, "") or data.get("rules_options") is not None:
        try:
            rules, named = conventions.named_rules(data.get("rules"), data.get("rules_options")), True
        except RulesError as error:
            faults.append(Fault.of(error, "rules"))

    readers = conventions.hand_readers
    if fields.get("card_codes"):
        readers = {**readers, "cards": FieldReader(partial(parse_hand, codes=fields["card_codes"]))}
    hands = _read_hands(data.get("hands"), readers, faults)
    if hands is not None:
        faults += [
            Fault.of(error, error.field, error.hand) for error in table_faults(hands, rules.rule_set, bid)
        ]
        faults += _hand_faults(hands, rules.rule_set)
        faults += _seat(hands)
    if faults or hands is None:
        return Refused(faults, data, ref, table, fields.get("played_at"))
    return Draft(ref, fields["played_at"], table, rules, named, bid, hands, data)


def _read_fields(
    data: Mapping[str, object],
    readers: FieldReaders,
    required: tuple[str, ...],
    position: int | None,
    faults: list[Fault],
) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in data.items():
        if name in readers and value is not None:
            try:
                read = readers[name][value] if isinstance(value, str) else readers[name].read(value)
                if read is not None:
                    fields[name] = read
            except RulesError as error:
                is_empty = name == "cards" and value == []
                faults.append(_missing(name, position) if is_empty else Fault.of(error, name, position))
                fields[name] = _STAND_INS.get(name)
    for name in required:
        if name not in fields:
            faults.append(_missing(name, position))
    return fields


def _read_hands(hands: object, readers: FieldReaders, faults: list[Fault]) -> list[DraftHand] | None:
    if hands in (None, "", []):
        faults.append(_missing("hands"))
        return None
    if not isinstance(hands, list) or not all(isinstance(hand, dict) for hand in hands):
        faults.append(
            Fault("malformed", Message("This must be a list of objects, one for each hand."), "hands")
        )
        return None
    return [
        DraftHand(**_read_fields(hand, readers, ("player", "cards"), position, faults))
        for position, hand in enumerate(hands)
    ]


def _hand_faults(hands: list[DraftHand], rules: RuleSet) -> Iterator[Fault]:
    players = set()
    staked = reported = False
    for position, hand in enumerate(hands):
        staked = staked or (hand.bet is not None and not hand.banker)
        reported = reported or hand.paid is not None
        if hand.player in players:
            cause = Message("%(player)s has two hands in this round.", player=quote(hand.player))
            yield Fault("duplicate_player", cause, "player", hand=position)
        players.add(hand.player)
        if rules.deck != "full" and hand.cards:
            try:
                check_deck(hand.cards, rules)
            except RulesError as error:
                yield Fault.of(error, "cards", position)
    if reported and not staked:
        for position, hand in enumerate(hands):
            if not hand.banker:
                cause = Message("A payout is reported, but there is no bet to check it against.")
                yield Fault("missing_field", cause, "bet", hand=position)


def _seat(hands: list[DraftHand]) -> list[Fault]:
    """Put the hands in seat order. Without seats, that is the order they came in."""
    seats = [hand.seat for hand in hands]
    if max(seats) < 0:
        for seat, hand in enumerate(hands, start=1):
            hand.seat = seat
    elif min(seats) < 0:
        cause = Message("This hand has no seat, though others in the round have.")
        return [Fault("bad_value", cause, "seat", hand=seats.index(-1))]
    elif len(set(seats)) < len(seats):
        first = {seat: position for position, seat in reversed(list(enumerate(seats)))}
        position = next(position for position, seat in enumerate(seats) if first[seat] != position)
        cause = Message("Two hands are in seat %(seat)s.", seat=seats[position])
        return [Fault("bad_value", cause, "seat", hand=position)]
    hands.sort(key=attrgetter("seat"))
    return []


def _missing(field: str, hand: int | None = None) -> Fault:
    return Fault("missing_field", Message("This is required, but missing or empty."), field, hand=hand)
