"""How far a log's own values bear out the way that it was read, whatever its amounts."""

from dataclasses import dataclass

from rounds.core.record import RoundRecord
from rules.engine.messages import Message

PARTS = frozenset({"cards", "banker", "players", "stakes", "results"})
# With the wrong banker, four results in five still go the right way.
RIGHT_WAY = 0.85
# Where hands are named, their cards speak for themselves, and some wrong winners need no other doubt.
RIGHT_TYPES, RIGHT_WAY_BESIDE_TYPES = 0.95, 0.82
# A wrong stake gets hardly any amount right. A wrong commission or pay table leaves one side mostly right.
RIGHT_AMOUNTS = 0.5
ENOUGH_LOSSES = 4
# No difference of rules makes nearly every loss this many times what it should be.
FAR, NEARLY_ALL = 20, 0.9
_SIGNS = {"win": 1, "lose": -1}


@dataclass(slots=True)
class Confirmations:
    """Counts of hands and of stakes. A banker's result is only the sum of the others, and is left out."""

    stakes: int = 0
    named: int = 0
    reported: int = 0
    negative: int = 0
    claims: int = 0
    right_claims: int = 0
    duels: int = 0
    right_way: int = 0
    wins: int = 0
    right_wins: int = 0
    losses: int = 0
    right_losses: int = 0
    far_larger: int = 0
    far_smaller: int = 0

    def add(self, record: RoundRecord, *, is_flagged: bool) -> None:
        for hand in record.hands:
            if hand.claimed_type:
                self.claims += 1
                self.right_claims += not (is_flagged and hand.wrong_type)
        for stake in record.stakes:
            self.stakes += 1
            self.named += bool(stake.player)
            paid, due = stake.paid, stake.due
            if paid is None:
                continue
            self.reported += 1
            self.negative += paid < 0
            if stake.banker or not (way := _SIGNS.get(stake.outcome, 0) if due is None else due):
                continue
            is_right = not (is_flagged and stake.payout_findings)
            self.duels += 1
            self.right_way += is_right or paid * way > 0
            if due and due > 0:
                self.wins += 1
                self.right_wins += is_right
            elif due:
                self.losses += 1
                self.right_losses += is_right
                self.far_larger += paid <= FAR * due
                self.far_smaller += due <= FAR * paid < 0

    def extend(self, later: "Confirmations") -> None:
        for name in self.__slots__:
            setattr(self, name, getattr(self, name) + getattr(later, name))

    @property
    def confirmed(self) -> set[str]:
        """Those of `PARTS` that the values bear out."""
        has_types = self.right_claims > RIGHT_TYPES * self.claims
        has_duels = self.right_way > (RIGHT_WAY_BESIDE_TYPES if has_types else RIGHT_WAY) * self.duels
        holds = {
            "cards": has_types or has_duels,
            "banker": has_duels,
            "results": has_duels,
            "stakes": self.right_losses > RIGHT_AMOUNTS * self.losses
            or self.right_wins > RIGHT_AMOUNTS * self.wins,
            "players": self.named > self.stakes / 2,
        }
        return {part for part, is_confirmed in holds.items() if is_confirmed}

    @property
    def misreading(self) -> Message | None:
        """What the losses show to be wrong with the payouts. They tell most, as they carry no commission."""
        if self.losses < ENOUGH_LOSSES:
            return None
        if not self.negative:
            return Message(
                "No payout is below zero, though %(count)s hands lost. The sign is probably in another "
                "column, or the payouts include the stake. Make them net results, in the file or in a "
                "mapping.",
                count=f"{self.losses:,}",
            )
        if max(self.far_larger, self.far_smaller) > NEARLY_ALL * self.losses:
            return Message(
                "Nearly every loss is at least 20 times too large, or too small, for its bet. Payouts and "
                "bets are probably in different units, or the bets are multiples of a base stake. Convert "
                "them, in the file or in a mapping."
            )
        return None
