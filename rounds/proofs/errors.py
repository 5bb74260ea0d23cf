from rules import RulesError
from rules.engine.messages import Message


class ProofError(RulesError):
    """A signature, proof or receipt that does not hold."""


class LogUnavailable(RulesError):
    """Our own key or rows are not as they must be, so nothing is written. Not the caller's fault."""

    def __init__(self, message: Message) -> None:
        super().__init__("log_unavailable", message)
