"""Release 1.0's name for `rules.api.bodies`."""

from typing import TypeVar

from rules.api.bodies import RequestBody as Question
from rules.api.bodies import Table

__all__ = ["Question", "T", "Table"]

T = TypeVar("T")
