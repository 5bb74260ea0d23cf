"""The errors that checking a proof or opening a log can raise."""

from rules import RulesError
from rules.engine.messages import Message


class ProofError(RulesError):
    """A signature, proof or receipt that does not hold."""


class LogUnavailable(RulesError):
    """Our own key or rows are damaged, so nothing can be written. The caller is not at fault."""

    def __init__(self, message: Message) -> None:
        super().__init__("log_unavailable", message)
