"""Why input is refused: one error that is raised, or the flaws that reading a whole round collects."""

from collections.abc import Iterable
from typing import NamedTuple

from rules.engine.messages import Message, listing


class RulesError(ValueError):
    """Bad input. `code` is for programs, `message` for people, and `attr` names the field if known."""

    def __init__(self, code: str, message: Message, attr: str | None = None) -> None:
        super().__init__(code, message, attr)
        self.code = code
        self.message = message
        self.attr = attr

    def __str__(self) -> str:
        return str(self.message)


class CardError(RulesError):
    """Cards that cannot be read, or cannot be a hand."""


class OptionError(RulesError):
    """A rule set, card scheme or table of type codes that cannot be used."""


class AmbiguousError(RulesError):
    """Well-formed input with more than one meaning. `attr` names the option that decides it."""


# Input with several flaws is refused with the first code here that fits.
REFUSAL_CODES = (
    "malformed",
    "too_long",
    "missing_field",
    "unknown_rules",
    "bad_time",
    "bad_amount",
    "bad_value",
    "unsupported",
    "bad_card",
    "card_count",
    "seat_count",
    "banker_count",
    "duplicate_player",
    "duplicate_card",
    "conflict",
)


class Flaw(NamedTuple):
    """One reason why a round is refused, and where in the round it lies."""

    code: str
    cause: Message
    # Such as `played_at`, or `cards` in a hand. None where the whole round or hand is meant.
    field: str | None = None
    # The reading option that would settle it, where the input is only ambiguous.
    option: str | None = None
    # The hand's position, counted from 0 in the order in which the hands arrived.
    hand: int | None = None
    # In a round of shared hands, the bettor's position, and the position of the bet among theirs.
    bettor: int | None = None
    bet: int | None = None

    @classmethod
    def of(cls, error: RulesError, field: str | None, hand: int | None = None) -> "Flaw":
        option = error.attr if isinstance(error, AmbiguousError) else None
        return cls(error.code, error.message, field, option, hand)

    @property
    def attr(self) -> str | None:
        """The flaw's place as the API's errors name it, such as `hands.1.cards`."""
        positions = {"hands": self.hand, "bettors": self.bettor, "bets": self.bet}
        steps = [f"{name}.{position}" for name, position in positions.items() if position is not None]
        return ".".join([*steps, self.field] if self.field else steps) or None

    @property
    def place(self) -> Message | str | None:
        """The flaw's place in words, for a person to read."""
        if self.bettor is not None:
            bet = None if self.bet is None else Message("bet %(number)s", number=self.bet + 1)
            return listing(
                filter(None, [Message("bettor %(number)s", number=self.bettor + 1), bet, self.field])
            )
        if self.hand is None:
            return self.field
        if self.field:
            return Message("hand %(number)s, %(field)s", number=self.hand + 1, field=self.field)
        return Message("hand %(number)s", number=self.hand + 1)

    @property
    def error(self) -> RulesError:
        return RulesError(self.code, self.cause, self.attr)


def first_flaw(flaws: Iterable[Flaw]) -> Flaw:
    """The flaw whose code comes first in `REFUSAL_CODES`, which is the one that a refusal names."""
    return min(flaws, key=lambda flaw: REFUSAL_CODES.index(flaw.code))
