"""JSON whose fractions stay exact: amounts never pass through a float."""

import json
from collections import Counter
from decimal import Decimal
from typing import Any, NoReturn

from rules.engine.errors import RulesError
from rules.engine.messages import Message, quote


def read_json(text: str | bytes) -> Any:
    try:
        return json.loads(text, parse_float=Decimal, parse_constant=_no_constant, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        place = {"line": error.lineno, "column": error.colno, "cause": error.msg}
        if "\n" in error.doc:
            message = Message("Not valid JSON at line %(line)s, column %(column)s: %(cause)s.", **place)
        else:  # a line of JSONL, which has its own number
            message = Message("Not valid JSON at character %(column)s: %(cause)s.", **place)
    except RulesError:
        raise
    except UnicodeDecodeError as error:
        message = Message("Not valid JSON: byte %(position)s is not UTF-8.", position=error.start + 1)
    except (ValueError, ArithmeticError, RecursionError):
        message = Message("Not valid JSON: it is nested too deeply, or a number is too long.")
    raise RulesError("malformed", message)


def repeated_key(key: str) -> RulesError:
    return RulesError("malformed", Message("The key %(key)s is twice in one object.", key=quote(key)))


def _no_constant(name: str) -> NoReturn:
    raise RulesError("malformed", Message("Not valid JSON: %(name)s is not a number.", name=name))


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) != len(pairs):
        # Keeping the last value would be a silent guess.
        raise repeated_key(Counter(key for key, _value in pairs).most_common(1)[0][0])
    return found
