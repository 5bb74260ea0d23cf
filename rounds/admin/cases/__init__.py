"""The auditors' screens: queues, searches, the case screen, and withdrawing."""

from rounds.admin.cases import corrections, disputes, imports, refusals, rounds

__all__ = ["corrections", "disputes", "imports", "refusals", "rounds"]
