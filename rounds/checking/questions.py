"""What a log cannot decide and its owner can."""

from typing import Any, NamedTuple

from rules import format_amount
from rules.engine.messages import Message


class Question(NamedTuple):
    # Such as `rules_changed` or `missing_rounds`.
    kind: str
    text: Message
    # The rounds that depend on the answer, and the hundredths of a point.
    rounds: int
    points: int
    # Tells it from others of its kind, so that an answer can name it.
    key: str = ""

    def document(self) -> dict[str, Any]:
        points = format_amount(self.points)
        return {"question": self.kind, "rounds": self.rounds, "points": points, "text": str(self.text)}
