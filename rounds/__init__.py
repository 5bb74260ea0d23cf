"""The records: every round, its settlement history and the log that proves them."""

import sys

from rounds.moved.finder import OldPaths

sys.meta_path.insert(0, OldPaths())
