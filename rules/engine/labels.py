"""What hand types, options and their values are called."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from rules.engine.cards import SUIT_SYMBOLS, SUITS
from rules.engine.hand_types import KEYS, SPECIAL_TYPES
from rules.engine.messages import Message, listing

_TYPE_NAMES = (
    Message("No niu"),
    Message("Niu 1"),
    Message("Niu 2"),
    Message("Niu 3"),
    Message("Niu 4"),
    Message("Niu 5"),
    Message("Niu 6"),
    Message("Niu 7"),
    Message("Niu 8"),
    Message("Niu 9"),
    Message("Niu-niu"),
    Message("Silver niu"),
    Message("Gold niu"),
    Message("Bomb"),
    Message("Five-small"),
    Message("Straight"),
    Message("Flush"),
    Message("Full house"),
    Message("Straight flush"),
)
# By the keys of `multipliers` and of `ties`.
TYPE_LABELS = dict(zip(KEYS, _TYPE_NAMES, strict=True)) | {"niu": Message("Niu 1 to 9")}

PRESET_LABELS = {
    "classic": Message("Classic"),
    "club": Message("Club"),
    "crazy": Message("Crazy"),
    "casino": Message("Casino"),
    "casino_equal": Message("Casino, equal odds"),
    "showdown": Message("Showdown"),
    "wild_jokers": Message("Wild jokers"),
    "hundred_players": Message("Hundred players"),
    "bull_bull": Message("Bull Bull"),
}

OPTION_LABELS = {
    "five_small_total": Message("Highest total for five-small"),
    "five_small_card": Message("Highest card for five-small"),
    "silver_tens": Message("Tens in a silver niu"),
    "gold_tens": Message("Tens count towards gold niu"),
    "ace_high_straight": Message("10-J-Q-K-A is a straight"),
    "specials_need_niu": Message("Special hands that count only with a niu"),
    "ace_high": Message("The ace ranks above the king"),
    "suit_order": Message("Suit order"),
    "deck": Message("Deck"),
    "extra_bases": Message("Three cards also make a niu as"),
    "jokers": Message("Jokers"),
    "joker_specials": Message("A wild joker may help to make"),
    "joker_ties": Message("In a tie with a joker"),
    "play": Message("Way of playing"),
    "commission_percent": Message("Commission"),
    "commission_bands": Message("Commission by the size of the win"),
    "commission_from": Message("Commission is paid by"),
    "commission_on": Message("With shared hands, commission is taken from"),
    "bet_kinds": Message("Kinds of bet"),
    "unit": Message("Commission and shares round down to"),
    "cap": Message("Losses are capped at the balance"),
    "cap_wins": Message("Wins are capped at the balance too"),
    "banker_cap": Message("The banker's balance caps"),
    "remainder": Message("What sharing rounds off"),
    "tolerance": Message("A payout may be off by"),
}
CHOICE_LABELS = {
    "ties": {
        "high_card": Message("the higher top card wins"),
        "all_ranks": Message("all five ranks are compared"),
        "set_rank": Message("the higher set wins"),
        "banker": Message("the banker wins"),
        "push": Message("nobody wins"),
    },
    "silver_tens": {"one": Message("exactly one"), "any": Message("one or more")},
    "ace_high": {
        "never": Message("never"),
        "sets": Message("when sets are compared"),
        "always": Message("always"),
    },
    "deck": {"full": Message("all 52 cards"), "no_faces": Message("the 40 cards from ace to ten")},
    "extra_bases": {"triple": Message("three of a rank"), "run": Message("three ranks in a row")},
    "jokers": {
        "none": Message("no jokers"),
        "wild": Message("two wild jokers"),
        "ten": Message("two jokers that count ten"),
    },
    "joker_ties": {
        "joker_wins": Message("the hand with a joker wins"),
        "natural_wins": Message("the hand without a joker wins"),
        "as_replaced": Message("the cards that jokers stand for are compared"),
    },
    "play": {
        "banker": Message("each player against the banker"),
        "best_hand": Message("best hand takes all"),
    },
    "commission_from": {
        "players": Message("every winner but the banker"),
        "winners": Message("every winner, the banker too"),
    },
    "commission_on": {
        "net": Message("a player's net win"),
        "wins": Message("the sum of a player's winning bets"),
        "each": Message("every winning bet by itself"),
    },
    "unit": {"1.00": Message("whole points"), "0.01": Message("hundredths of a point")},
    "cap": {
        "none": Message("no"),
        "pro_rata": Message("yes, sharing in proportion"),
        "seat_order": Message("yes, paying in seat order"),
    },
    "banker_cap": {
        "net": Message("the net win, after paying the winners"),
        "gross": Message("all that the losers pay, before paying the winners"),
    },
    "remainder": {"seat_order": Message("goes out in seat order"), "kept": Message("stays with the payer")},
}
_KIND_LABELS = {
    "": Message("Ordinary bet"),
    "equal": Message("Equal bet"),
    "double": Message("Double bet"),
    "super": Message("Super bet"),
}


def value_label(option: str, value: object) -> Message | str:
    """An option's value, given in normal form."""
    if isinstance(value, bool):
        return Message("yes") if value else Message("no")
    if isinstance(value, list | dict):
        if option == "joker_specials" and len(value) == len(SPECIAL_TYPES):
            return Message("any special hand")
        if option == "commission_bands":
            labels: Iterable[Message | str] = map(band_label, value)
        elif option == "bet_kinds":
            labels = map(kind_label, sorted(value))
        else:
            labels = (CHOICE_LABELS.get(option, TYPE_LABELS)[item] for item in value)
        return listing(labels) or Message("none")
    if option in CHOICE_LABELS:
        return CHOICE_LABELS[option][str(value)]
    if option == "suit_order":
        return " < ".join(SUIT_SYMBOLS[SUITS.index(suit)] for suit in str(value))
    if option == "commission_percent":
        return f"{_short(value)}%"
    return _short(value) if option == "tolerance" else str(value)


def kind_label(kind: str) -> Message | str:
    """A kind of bet. The usual ones are translated, and a room's own stay as it named them."""
    return _KIND_LABELS.get(kind, kind)


def band_label(band: Mapping[str, str]) -> Message:
    """A band of commission, given in normal form."""
    return Message("%(charge)s on a win above %(over)s", charge=_charge(band), over=_short(band["over"]))


def _charge(band: Mapping[str, str]) -> Message | str:
    percent, fixed = f"{_short(band['percent'])}%", _short(band["fixed"])
    if fixed == "0":
        return percent
    return fixed if percent == "0%" else Message("%(percent)s plus %(fixed)s", percent=percent, fixed=fixed)


def _short(two_places: object) -> str:
    return f"{Decimal(str(two_places)):,.2f}".rstrip("0").rstrip(".")


def list_types(keys: Iterable[str]) -> Message | str:
    return listing(TYPE_LABELS[key] for key in keys)
