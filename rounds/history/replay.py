"""Tells a round as a series of steps, for the replay page and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict, cast

from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from rounds.core.record import BettorRecord, HandRecord, RoundRecord, SeatRecord
from rounds.core.reported import format_known
from rounds.core.seats import Stake
from rounds.history.serializers import amounts_document, bets_document
from rounds.web.wording import Namer, due_in_words, name_of
from rules import Outcome, Payoff, RuleSet, SeatResult, Settlement
from rules.engine.hand_types import KEYS
from rules.engine.messages import join_sentences
from rules.serializers import values_of
from rules.templatetags.points import points
from rules.wording import explain_bet, explain_due, explain_duel, explain_hand, explain_payoff, type_name

MOST_BETTORS_NAMED = 5
_Objects = list[dict[str, Any]]


class Step(NamedTuple):
    # Counted from 1, as in the page's `?step=`.
    number: int
    kind: str
    title: str
    text: str
    # The hand that is turned or compared.
    seat: int | None = None


class ReplayedBettor(NamedTuple):
    """The sentences are made when they are asked for, because a page shows few of a round's bettors."""

    bettor: BettorRecord
    payoff: Payoff
    hands: Sequence[SeatResult]
    rules: RuleSet

    @property
    def bets(self) -> list[str]:
        return [explain_bet(bet, self.hands[bet.seat - 1], self.rules) for bet in self.bettor.bets]

    @property
    def how_paid(self) -> str:
        return join_sentences([explain_payoff(self.payoff, self.rules), *_unexplained_tax(self.bettor)])

    @property
    def story(self) -> list[str]:
        return [*self.bets, self.how_paid]


class ReplayedHand(NamedTuple):
    hand: HandRecord
    result: SeatResult
    # The banker, or the best hand: the one that meets all the others.
    is_centre: bool
    how_paid: str
    turned_at: int
    # The step that compares it with the centre; 0 for the centre itself.
    compared_at: int
    name: str


class Replay(NamedTuple):
    steps: list[Step]
    hands: list[ReplayedHand]
    bettors: list[ReplayedBettor]

    @property
    def centre(self) -> ReplayedHand:
        return next(replayed for replayed in self.hands if replayed.is_centre)

    def story_of_seat(self, seat: int) -> list[str]:
        """What a hand is, how it compared and what it was paid; or a bettor's bets and what they came to."""
        for bettor in self.bettors:
            if bettor.bettor.seat == seat:
                return bettor.story
        paid = next(replayed.how_paid for replayed in self.hands if replayed.hand.seat == seat)
        return [*(step.text for step in self.steps if step.seat == seat), paid]


def replay_of(record: RoundRecord, name: Namer = name_of) -> Replay:
    rules = record.rules.rule_set
    settlement = record.explained()
    results = {hand.seat: result for hand, result in zip(record.hands, settlement.hands, strict=True)}
    centre = record.hands[settlement.centre]
    names = {hand.seat: name(hand) for hand in record.hands}
    steps: list[Step] = []

    def add(kind: str, title: str, text: str, seat: int | None = None) -> int:
        steps.append(Step(len(steps) + 1, kind, title, text, seat))
        return len(steps)

    add("bets", _("Bets"), _bets(record, names[centre.seat]))
    add("deal", _("Deal"), _("Five cards each, face down."))
    turned, compared = {}, {}
    # As at a real table, the banker shows last.
    for hand in sorted(record.hands, key=lambda hand: hand.banker):
        title = _("%(player)s shows %(type)s") % {"player": names[hand.seat], "type": type_name(hand.type)}
        text = explain_hand(results[hand.seat].classification, rules)
        turned[hand.seat] = add("reveal", title, text, hand.seat)
    for hand in record.hands:
        if duel := results[hand.seat].duel:
            sides = {"player": names[hand.seat], "banker": names[centre.seat]}
            title = _("%(player)s against %(banker)s") % sides
            compared[hand.seat] = add("compare", title, explain_duel(duel, rules, **sides), hand.seat)
    add("payout", pgettext("replay step", "Payout"), _payout(record, name))

    bettors = [
        ReplayedBettor(bettor, payoff, settlement.hands, rules)
        for bettor, payoff in zip(record.bettors, settlement.bettors or (), strict=True)
    ]
    hands = [
        ReplayedHand(
            hand=hand,
            result=results[hand.seat],
            is_centre=hand is centre,
            how_paid=join_sentences([_how_paid(record, settlement, position), *_unexplained_tax(hand)]),
            turned_at=turned[hand.seat],
            compared_at=compared.get(hand.seat, 0),
            name=names[hand.seat],
        )
        for position, hand in enumerate(record.hands)
    ]
    return Replay(steps, hands, bettors)


def _how_paid(record: RoundRecord, settlement: Settlement, position: int) -> str:
    hand = record.hands[position]
    if hand.box:
        staked = _("%(total)s points are bet on it.") % {"total": points(hand.stake)}
        return "" if hand.amounts_hidden else staked
    if record.bettors_hidden:
        return _("The banker takes the other side of every bet.")
    return explain_due(settlement, position, record.rules.rule_set)


def _bets(record: RoundRecord, banker: str) -> str:
    staked, count = sum(hand.stake for hand in record.hands), record.bettor_count
    if record.banker is None:
        bank = _("There is no banker: the best hand beats all the rest.")
    elif record.boxes:
        bank = _("The house holds the bank.") if record.house_banks else _("%(banker)s holds the bank.")
    elif record.bid is None:
        bank = _("%(banker)s holds the bank, at a bid that the log does not give.")
    else:
        bank = _("%(banker)s holds the bank at ×%(bid)s.")
    if record.totals_hidden:
        bets = _("The totals are not shown, because another bettor's amounts would follow from them.")
    elif record.boxes:
        bets = ngettext(
            "%(count)s bettor bets %(total)s points.", "%(count)s bettors bet %(total)s points in all.", count
        )
    elif record.partial:
        bets = _("The bets in the log come to %(total)s points.") if staked else _("The log gives no bets.")
    elif staked:
        bets = _("The players bet %(total)s points in all.")
    else:
        return _("No bets were recorded, so this round is only judged.")
    values = {"banker": banker, "bid": record.bid, "count": f"{count:,}", "total": points(staked)}
    return join_sentences([bank % values, bets % values])


def _unexplained_tax(stake: Stake) -> Iterator[str]:
    """The rules' own account of a due knows nothing of such a tax, so it would end on another amount."""
    if stake.check and stake.check.unexplained_tax:
        tax = points(stake.check.unexplained_tax)
        yield _("The game took %(tax)s of that as tax, which no rule explains.") % {"tax": tax}


def what_is_missing(record: RoundRecord) -> list[str]:
    """What the log of a partial round leaves out, in a few words each."""
    if not record.partial:
        return []
    hands = [hand for hand in record.hands if hand.is_stake]
    counts = {"missing": record.hands_missing, "dealt": record.hands_dealt}
    gaps = {
        _("%(missing)s of the %(dealt)s hands") % counts: record.hands_missing,
        _("who held some hands"): any(not hand.player for hand in hands),
        _("some bets"): any(hand.bet is None and not hand.banker for hand in hands),
        # Nothing shows that a partial round has all its bettors.
        _("some bettors or their bets"): record.boxes,
        _("the bid"): record.bid is None,
    }
    return [words for words, is_missing in gaps.items() if is_missing]


def _due(name: str, stake: Stake) -> str:
    values = {"name": name, "due": due_in_words(stake)}
    return (_("%(name)s (%(due)s)") if stake.due is None else "%(name)s %(due)s") % values


def _payout(record: RoundRecord, name: Namer) -> str:
    named = [hand for hand in record.hands if not hand.box and not hand.amounts_hidden]
    bettors = record.bettors if len(record.bettors) <= MOST_BETTORS_NAMED else ()
    dues = _(", ").join(_due(name(stake), stake) for stake in (*named, *bettors))
    values = {"dues": dues, "commission": points(record.commission)}
    # Where not everyone is named, the commission would seem to come from those who are.
    if record.commission and len(bettors) == record.bettor_count:
        return _("By the rules: %(dues)s, after %(commission)s in commission.") % values
    return _("By the rules: %(dues)s.") % values


class ReplayStepDocument(TypedDict):
    number: Annotated[int, "The round page's `?step=`."]
    kind: Annotated[str, ("bets", "deal", "reveal", "compare", "payout")]
    title: str
    text: str
    seat: int | None
    type: NotRequired[Annotated[str, KEYS, "reveal"]]
    ten: NotRequired[Annotated[list[str], "reveal"]]
    rest: NotRequired[Annotated[list[str], "reveal"]]
    stand_ins: NotRequired[Annotated[dict[str, str], "reveal: the card that each wild joker stood for."]]
    outcome: NotRequired[Annotated[str, values_of(Outcome), "compare"]]
    reason: NotRequired[Annotated[str, "compare: what decided it."]]
    hands: NotRequired[Annotated[_Objects, "bets, deal, payout: each one's bet, cards or amounts."]]
    bettors: NotRequired[Annotated[_Objects, "payout: the amounts of each that you may see."]]


class ReplayDocument(TypedDict):
    steps: list[ReplayStepDocument]


def replay_document(record: RoundRecord) -> ReplayDocument:
    replay = replay_of(record)
    return {"steps": cast(Any, [step._asdict() | _particulars(step, replay) for step in replay.steps])}


def _particulars(step: Step, replay: Replay) -> dict[str, Any]:
    hands = [replayed.hand for replayed in replay.hands]
    if step.kind == "bets":
        return {"hands": [_seat(hand, banker=hand.banker, bet=format_known(hand.bet)) for hand in hands]}
    if step.kind == "deal":
        return {"hands": [_seat(hand, cards=str(hand.cards)) for hand in hands]}
    if step.kind == "payout":
        paid = [_seat(one.hand, **amounts_document(one.hand), text=one.how_paid) for one in replay.hands]
        bettors = [
            _seat(one.bettor, bets=bets_document(one.bettor), **amounts_document(one.bettor))
            | {"text": join_sentences(one.story)}
            for one in replay.bettors
        ]
        return {"hands": paid, "bettors": bettors} if any(hand.box for hand in hands) else {"hands": paid}
    hand, result, *_rest = next(replayed for replayed in replay.hands if replayed.hand.seat == step.seat)
    if step.kind == "compare" and result.duel:
        return {"outcome": hand.outcome, "reason": result.duel.reason}
    split = result.classification
    shown = {"type": hand.type.key, "ten": list(map(str, split.ten)), "rest": list(map(str, split.rest))}
    stand_ins = {str(joker): str(card) for joker, card in split.stand_ins.items()}
    return shown | {"stand_ins": stand_ins} if stand_ins else shown


def _seat(seat: SeatRecord, **particulars: object) -> dict[str, object]:
    return {"seat": seat.seat, "player": seat.player or None, **particulars}
