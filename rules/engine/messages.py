"""Sentences that are translated when shown, so that pure modules and stored facts stay language-free."""

from collections.abc import Callable, Iterable
from typing import Any

_translate: Callable[[str], str] = str
QUOTE_LENGTH = 60


def translate_with(translate: Callable[[str], str]) -> None:
    global _translate
    _translate = translate


class Message:
    """An English `%(name)s` template and its values. `makemessages` collects the templates."""

    __slots__ = ("template", "values")

    def __init__(self, template: str, /, **values: object) -> None:
        self.template = template
        self.values = values

    def __str__(self) -> str:
        return self._render(_translate)

    def __repr__(self) -> str:
        return f"Message({self.english!r})"

    @property
    def english(self) -> str:
        return self._render(str)

    def _render(self, translate: Callable[[str], str]) -> str:
        return translate(self.template) % {
            name: value._render(translate) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }

    def to_json(self) -> dict[str, Any]:
        values = {
            name: value.to_json() if isinstance(value, Message) else printable(str(value))
            for name, value in self.values.items()
        }
        return {"template": self.template, "values": values}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Message":
        values = {
            name: cls.from_json(value) if isinstance(value, dict) else value
            for name, value in data["values"].items()
        }
        return cls(data["template"], **values)


def listing(items: Iterable[Message | str]) -> Message | str:
    """The items, with the comma of whichever language shows them."""
    parts = list(items)
    if len(parts) < 2:
        return parts[0] if parts else ""
    # By halves, so that a long list does not nest deeply.
    half = len(parts) // 2
    return Message("%(first)s, %(second)s", first=listing(parts[:half]), second=listing(parts[half:]))


def join_sentences(sentences: Iterable[object]) -> str:
    """A Chinese full stop brings its own space."""
    return "".join(text if text.endswith("。") else f"{text} " for text in map(str, sentences)).strip()


def printable(text: str) -> str:
    """Escape NUL and lone surrogates, which no database or JSON response can hold."""
    return text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")


def quote(value: object) -> str:
    """Someone's input, short and safe enough to stand in a message."""
    try:
        text = str(value)
    except (ValueError, RecursionError):  # an endless number, or endless nesting
        text = "…"
    if len(text) > QUOTE_LENGTH:
        text = text[:QUOTE_LENGTH] + "…"
    return "“" + "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text) + "”"
