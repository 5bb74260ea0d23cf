from rules import RulesError
from rules.engine.messages import Message


class Forbidden(RulesError):
    def __init__(self, message: Message | None = None) -> None:
        super().__init__("forbidden", message or Message("Your role or key does not allow this."))


def require(allowed: bool) -> None:
    if not allowed:
        raise Forbidden
