"""The mapping that is a table of roles and paths. docs/layouts.md says how one is written.

`values` opens what a record holds, `paths` follows a path through records, and `mapping` makes parts of
rounds with those. Working out a layout uses the first two as well, so it sees just what the reader will see.
"""

from rounds.reading.roles.mapping import RoleMapping

__all__ = ["RoleMapping"]
