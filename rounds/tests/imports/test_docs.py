import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from rounds.core.profile import Profile
from rounds.tests.imports.tables import counts, imported, write

PAGE = Path(__file__).parents[3] / "docs" / "importing.md"


def block(language):
    return re.search(rf"```{language}\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.mark.django_db
def test_the_converter_gives_a_file_that_imports(tmp_path):
    script, wide = write(tmp_path, block("python"), "convert.py"), write(tmp_path, block("csv"), "wide.csv")
    lines = subprocess.run([sys.executable, script, wide], capture_output=True, check=True).stdout
    assert counts(imported(write(tmp_path, lines, "rounds.jsonl"))) == {"recorded": 1}


@pytest.mark.django_db
def test_the_round_imports(tmp_path):
    line = json.dumps(json.loads(block("json")))
    assert counts(imported(write(tmp_path, line, "rounds.jsonl"))) == {"recorded": 1}


def test_the_profile_is_valid():
    assert Profile.from_options(tomllib.loads(block("toml"))).columns["coins"] == "paid"
