"""Cards as HTML. Load `niuniu/cards.css` with them."""

from collections.abc import Iterable
from functools import cache

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, pgettext
from django.utils.translation import gettext as _

from rules import Card, Classification
from rules.engine.cards import ALL_CARDS, BIG_JOKER, DECK, RANKS, SMALL_JOKER, SUITS
from rules.engine.notation import JOKER_NAMES, RANK_NAMES, SUIT_NAMES
from rules.wording.hands import joker_name

register = template.Library()

# Outlines in a 20 × 20 box around the origin.
SUIT_PATHS = {
    "S": "M0-10C2-6 9-3 9 2.4C9 6.8 3.6 8 1 4.6C1.2 7.2 2 8.8 3.6 10H-3.6C-2 8.8-1.2 7.2-1 4.6"
    "C-3.6 8-9 6.8-9 2.4C-9-3-2-6 0-10Z",
    "H": "M0 10C-2 5.5-9.5 1-9.5-4.5C-9.5-10-2-11.2 0-5.5C2-11.2 9.5-10 9.5-4.5C9.5 1 2 5.5 0 10Z",
    "D": "M0-10.5Q3.4-4.6 8 0Q3.4 4.6 0 10.5Q-3.4 4.6-8 0Q-3.4-4.6 0-10.5Z",
    "C": "M2.9-1.9A4.6 4.6 0 1 0-2.9-1.9A4.6 4.6 0 1 0-1 4.4Q-1.2 8.2-3.6 10H3.6Q1.2 8.2 1 4.4"
    "A4.6 4.6 0 1 0 2.9-1.9Z",
}
_SIDES = [(x, y) for x in (36, 64) for y in (30, 110)]
_SIX = [*_SIDES, (36, 70), (64, 70)]
_EIGHT = [*_SIDES, *((x, y) for x in (36, 64) for y in (57, 83))]
PIPS = {
    2: [(50, 30), (50, 110)],
    3: [(50, 30), (50, 70), (50, 110)],
    4: _SIDES,
    5: [*_SIDES, (50, 70)],
    6: _SIX,
    7: [*_SIX, (50, 50)],
    8: [*_SIX, (50, 50), (50, 90)],
    9: [*_EIGHT, (50, 70)],
    10: [*_EIGHT, (50, 43), (50, 97)],
}
# A cap for the jack, a tiara for the queen, a crown for the king.
HEADWEAR = {
    11: "M37 58Q36 44 52 44L63 36Q62 44 60 47Q65 51 63 58Z",
    12: "M37 58L34 44Q41 52 43 42Q47 49 50 37Q53 49 57 42Q59 52 66 44L63 58Z",
    13: "M36 58L34 38L43 47L50 35L57 47L66 38L64 58Z",
}
STAR = "M0-10L2.9-3.6L9.9-3L4.6 1.8L6.1 8.8L0 5.2L-6.1 8.8L-4.6 1.8L-9.9-3L-2.9-3.6Z"
JESTER = (
    '<path class="headwear" d="M34 78Q34 60 22 56Q38 48 44 64Q42 46 50 36'
    'Q58 46 56 64Q62 48 78 56Q66 60 66 78Z"/>'
    '<circle cx="22" cy="58" r="4"/><circle cx="50" cy="35" r="4"/><circle cx="78" cy="58" r="4"/>'
    '<rect x="33" y="78" width="34" height="6" rx="2"/>'
)
PAPER = '<rect class="paper" x="1" y="1" width="98" height="138" rx="9"/>'


@register.simple_tag
def small_cards(cards: Iterable[Card]) -> SafeString:
    """A compact row, for lists and tables."""
    chips = _chips(get_language())
    return mark_safe(f'<span class="small-cards">{"".join([chips[card] for card in cards])}</span>')


@register.simple_tag
def card_face(card: Card, within: Classification | None = None) -> SafeString:
    """A full card, as wide as its container. `within` its hand, a wild joker shows what it stands for."""
    name, stand_in = card_name(card), within.stand_ins.get(card) if within and card.is_joker else None
    if stand_in is not None:
        name = _("%(joker)s, as the %(card)s") % {"joker": name, "card": card_name(stand_in)}
    return format_html(
        '<svg class="card-face suit-{}" viewBox="0 0 100 140" role="img" aria-label="{}">{}</svg>',
        card.suit or card,
        name,
        _joker_drawing(card, stand_in) if card.is_joker else _drawing(card),
    )


@register.inclusion_tag("rules/picker.html")
def card_picker() -> dict[str, object]:
    """The deck as buttons. Load `rules/picker.css` and `rules/picker.js` with it."""
    spades, hearts, clubs, diamonds = (DECK[suit::4] for suit in reversed(range(4)))
    return {
        "rows": [(*spades, SMALL_JOKER), (*hearts, BIG_JOKER), clubs, diamonds],
        "spellings": {
            "suits": {name: SUITS[suit] for name, suit in SUIT_NAMES.items()},
            "ranks": {name: RANKS[rank] for name, rank in RANK_NAMES.items()},
            "jokers": {name: str(card) for name, card in JOKER_NAMES.items()},
        },
    }


@register.filter
def card_name(card: Card) -> str:
    if card.is_joker:
        return joker_name(card)
    suits = {"D": _("diamonds"), "C": _("clubs"), "H": _("hearts"), "S": _("spades")}
    ranks = {
        1: pgettext("card", "ace"),
        11: pgettext("card", "jack"),
        12: pgettext("card", "queen"),
        13: pgettext("card", "king"),
    }
    return _("%(rank)s of %(suit)s") % {"rank": ranks.get(card.rank, card.rank), "suit": suits[card.suit]}


@cache
def _chips(language: str | None) -> list[str]:
    chip = '<span class="small-card suit-{}" role="img" aria-label="{}">{}<i>{}\ufe0e</i></span>'
    return [format_html(chip, card.suit or card, card_name(card), *card_corner(card)) for card in ALL_CARDS]


@register.filter
def card_corner(card: Card) -> tuple[str, str]:
    """The rank and the suit's symbol, or what a joker has in their place."""
    if not card.is_joker:
        return card.rank_name, card.suit_symbol
    return pgettext("joker", "BJ") if card == BIG_JOKER else pgettext("joker", "SJ"), "★"


def _joker_drawing(joker: Card, stand_in: Card | None) -> SafeString:
    """Cards in a fan show only their left edge, so the stand-in goes there, under the star."""
    drawing = format_html(
        '{}<path d="{}" transform="translate(15 19)"/><g transform="translate(8 0)">{}</g>'
        '<text class="joker-name" x="58" y="112">{}</text>',
        mark_safe(PAPER),
        STAR,
        mark_safe(JESTER),
        card_corner(joker)[0],
    )
    if stand_in is None:
        return drawing
    return format_html(
        '{}<g class="stand-in suit-{}"><rect x="3" y="78" width="30" height="54" rx="6"/>'
        '<text x="18" y="103">{}</text><path d="{}" transform="translate(18 118) scale(.85)"/></g>',
        drawing,
        stand_in.suit,
        stand_in.rank_name,
        SUIT_PATHS[stand_in.suit],
    )


@cache
def _drawing(card: Card) -> SafeString:
    def pip(x: float, y: float, scale: float) -> str:
        flip = -1 if y > 70 and card.rank <= 10 else 1
        return f'<path d="{SUIT_PATHS[card.suit]}" transform="translate({x} {y}) scale({scale * flip})"/>'

    squeeze = ' textLength="23" lengthAdjust="spacingAndGlyphs"' if card.rank == 10 else ""
    corner = f'<text x="15" y="28"{squeeze}>{card.rank_name}</text>{pip(15, 42, 0.8)}'
    if card.rank == 1:
        middle = pip(50, 70, 2.3)
    elif card.rank in PIPS:
        middle = "".join(pip(x, y, 0.88) for x, y in PIPS[card.rank])
    else:
        middle = (
            '<rect class="court" x="28" y="20" width="44" height="100" rx="4"/>'
            f'<path class="headwear" d="{HEADWEAR[card.rank]}"/>{pip(50, 86, 1.5)}'
        )
    return mark_safe(f'{PAPER}{corner}<g transform="rotate(180 50 70)">{corner}</g>{middle}')
