from rules.engine.messages import Message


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


class AmountError(RulesError):
    """An amount that cannot be read, or is past the limit."""


class OptionError(RulesError):
    """A rule set, card scheme or table of type codes that cannot be used."""


class TableError(RulesError):
    """Hands that cannot have met in one round. `hand` is the position of the one at fault, if one is."""

    def __init__(self, code: str, message: Message, attr: str | None = None, hand: int | None = None) -> None:
        super().__init__(code, message, attr if hand is None else f"hands.{hand}.{attr}")
        self.field, self.hand = attr, hand


class AmbiguousError(RulesError):
    """Well-formed input with more than one meaning. `attr` names the option that decides it."""


# Input with several faults is refused with the first code here that fits.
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
