"""Logs that public servers' own code played. They are not ours to ship, so their tests skip without them."""

import gzip
import json
import re
import tomllib
from pathlib import Path

LOGS = (
    *("nlmayday.csv.gz", "nlmayday.sql.gz", "game66.jsonl.gz", "h5server.jsonl.gz", "ky.json", "wide.csv.gz"),
    *("pooled_rake.jsonl.gz", "banded_rake.jsonl.gz", "short_banker.jsonl.gz"),
    *("jokers.jsonl.gz", "shared_hands.jsonl.gz"),
)
IMPORTING_PAGE = Path(__file__).parents[3] / "docs" / "importing.md"


def expected_of(folder, name):
    """The log's true answers, with all that its profile needs."""
    expected = {"profile": {}, "tie_lines": []} | json.loads((folder / "expected.json").read_bytes())[name]
    if name.startswith("nlmayday"):
        expected["profile"] = tomllib.loads((folder / "nlmayday.base.toml").read_text(encoding="utf-8"))
    if name.startswith("wide"):
        expected["profile"] = tomllib.loads(wide_profile())
    return expected


def wide_profile():
    """The manual's example of a mapping."""
    blocks = re.findall(r"```toml\n(.*?)```", IMPORTING_PAGE.read_text(encoding="utf-8"), re.DOTALL)
    return next(block for block in blocks if "zj_pos" in block)


def lines_of_refs(path, refs):
    """For a log that has a round on each line, starting with its ref."""
    if not refs:
        return []
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        starts = [re.match(r'(?:\{"ref": ?")?([^",]*)', line)[1] for line in lines]
    return sorted(starts.index(ref) + 1 for ref in refs)
