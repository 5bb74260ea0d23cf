"""A rule set's ties, payouts and odds, as one would teach them."""

from collections import defaultdict
from collections.abc import Iterator

from django.utils.translation import gettext as _

from rules import HandType, RuleSet, format_amount
from rules.engine.labels import band_label, list_types, value_label
from rules.engine.messages import listing
from rules.engine.odds import Odds
from rules.templatetags.points import points


def tie_rules(rules: RuleSet) -> list[tuple[str, str]]:
    """Each tie rule in use: the types that it is for, and what it says."""
    sentences = {
        "high_card": _("The higher top card wins: by rank, then by suit."),
        "all_ranks": _("The five ranks are compared from the top down, then the suit of the top card."),
        "set_rank": _("The higher four or three of a kind wins."),
        "banker": _("The banker wins."),
        "push": _("Nobody wins, and nothing is paid."),
    }
    types: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for hand_type in rules.ladder:
        types[rules.ties[hand_type]][hand_type.tie_key] = None
    return [(str(list_types(keys)), sentences[rule]) for rule, keys in types.items()]


def tie_notes(rules: RuleSet) -> Iterator[str]:
    yield _("Suits rank %(order)s.") % {"order": value_label("suit_order", rules.suit_order)}
    yield {
        "never": _("The ace is the lowest rank."),
        "sets": _("The ace is the lowest rank, except that a set of aces is the highest set."),
        "always": _("The ace is the highest rank, though it still counts one point."),
    }[rules.ace_high]
    if {HandType.STRAIGHT, HandType.STRAIGHT_FLUSH} & set(rules.specials):
        yield _("In a straight, the ace ranks where it stands in the run.")
    if rules.jokers == "none":
        return
    if rules.joker_ties == "joker_wins":
        yield _(
            "Where cards break a tie, sets are compared first. Then a hand with a joker beats one without, "
            "and the big joker beats the small."
        )
    elif rules.joker_ties == "natural_wins":
        yield _(
            "Where cards break a tie, sets are compared first. Then a hand without a joker beats one with, "
            "and the big joker beats the small."
        )
    else:
        yield _(
            "In a tie, a joker is the card that it stands for. If the hands are still equal, one without "
            "a joker wins, and the big joker beats the small."
        )


def card_notes(rules: RuleSet) -> Iterator[str]:
    """How the deck and the making of a niu depart from the usual."""
    if rules.deck == "no_faces":
        yield _("The deck has 40 cards: no jacks, queens or kings.")
    if rules.jokers == "ten":
        yield _("The deck has two jokers. Each counts ten points, and as a face for silver and gold niu.")
    if rules.jokers == "wild":
        yield _(
            "The deck has two wild jokers. Each stands for whichever card gives the highest type, "
            "even a copy of one in the same hand."
        )
        if barred := [special.key for special in rules.specials if special not in rules.joker_specials]:
            yield _("A joker cannot help to make: %(types)s.") % {"types": list_types(barred)}
    if "triple" in rules.extra_bases:
        yield _("Three cards of one rank also make a niu.")
    if "run" in rules.extra_bases:
        yield _("Three ranks in a row, from A-2-3 to Q-K-A, also make a niu.")
    if rules.extra_bases:
        yield _("The split that gives the highest number counts.")


def payout_rules(rules: RuleSet) -> Iterator[str]:
    """The steps of a settlement, in the order they apply."""
    if rules.is_for_shared_hands:
        yield _(
            "The banker's hand meets a few shared hands, and any number of bettors back them. "
            "Each bet wins or loses its points × what the winning hand pays."
        )
    elif rules.has_banker:
        yield _(
            "Each player meets the banker alone. "
            "The loser pays the bet × the banker's bid × what the winning hand pays."
        )
    else:
        yield _("There is no banker. Everyone pays the best hand their own bet × what that hand pays.")
    if rules.cap != "none":
        yield from _caps(rules)
    yield from commission_rules(rules)
    if rules.bands or rules.cap == "pro_rata":
        unit = value_label("unit", format_amount(rules.unit))
        yield _("Commission and shares are rounded down to %(unit)s.") % {"unit": unit}
    if rules.tolerance:
        yield _(
            "A payout within %(tolerance)s of its due counts as rounding, "
            "unless a winner pays or a loser gains."
        ) % {"tolerance": points(rules.tolerance)}


def commission_rules(rules: RuleSet) -> Iterator[str]:
    """What the house takes, and from whom. Nothing where it takes nothing."""
    spares_banker = rules.has_banker and rules.commission_from == "players"
    if rules.commission_rate:
        if spares_banker:
            sentence = _("The house takes %(percent)s of each player's win, but nothing from the banker.")
        elif rules.commission_on != "net":
            sentence = _("The house takes %(percent)s of what anyone wins, a player who banks included.")
        else:
            sentence = _("The house takes %(percent)s of every net win.")
        yield sentence % {"percent": value_label("commission_percent", format_amount(rules.commission_rate))}
    if rules.commission_bands:
        yield _(
            "The commission goes by the size of the win: %(bands)s. "
            "Only the highest band that fits applies, and it never takes more than the win."
        ) % {"bands": listing(map(band_label, rules.options["commission_bands"]))}
        if spares_banker:
            yield _("The banker pays no commission.")
    if rules.bands and rules.is_for_shared_hands:
        basis = value_label("commission_on", rules.commission_on)
        yield _("The commission is worked out on %(basis)s.") % {"basis": basis}


def _caps(rules: RuleSet) -> Iterator[str]:
    if rules.cap_wins:
        yield _("Nobody loses or wins more than their balance.")
    else:
        yield _("Nobody loses more than their balance.")
    if rules.caps_takings:
        yield _("The losers together pay no more than the banker's balance, whatever the banker pays out.")
    if not rules.has_banker and not rules.cap_wins:
        return
    if rules.cap == "seat_order":
        yield _("When a balance cuts several payments, they are made in seat order for as far as it goes.")
    elif rules.remainder == "kept":
        yield _(
            "When a balance cuts several payments, each is cut in proportion. "
            "The payer keeps what is rounded off."
        )
    else:
        yield _(
            "When a balance cuts several payments, each is cut in proportion. "
            "What is rounded off goes in seat order."
        )


def percent(share: float) -> str:
    """Three decimals, and more where those would show next to nothing."""
    if not share:
        return "0%"
    return f"{share:.5%}" if abs(share) < 0.0001 else f"{share:.3%}"


def duel_figures(odds: Odds) -> list[tuple[str, str]]:
    """Labelled figures for the banker against one player."""
    shares = [
        (_("Banker wins"), odds.banker_wins / odds.duels),
        (_("Player wins"), odds.player_wins / odds.duels),
        *([(_("Push"), odds.pushes / odds.duels)] if odds.pushes else []),
        (_("Banker's edge"), odds.banker_edge),
    ]
    return [(label, percent(share)) for label, share in shares]
