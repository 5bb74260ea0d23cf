import json
import re
import tomllib

import pytest

from rounds.core.profile import Profile
from rounds.tests.imports.server_logs import IMPORTING_PAGE, wide_profile
from rounds.tests.imports.tables import counts, imported, write


def block(language):
    return re.search(rf"```{language}\n(.*?)```", IMPORTING_PAGE.read_text(encoding="utf-8"), re.DOTALL)[1]


@pytest.mark.django_db
def test_the_mapping_reads_its_table(tmp_path):
    options = "--profile", write(tmp_path, wide_profile(), "wide.toml"), "--timezone", "UTC"
    assert counts(imported(write(tmp_path, block("csv")), *options)) == {"recorded": 1}


@pytest.mark.django_db
def test_the_round_imports(tmp_path):
    line = json.dumps(json.loads(block("json")))
    assert counts(imported(write(tmp_path, line, "rounds.jsonl"))) == {"recorded": 1}


def test_the_profile_is_valid():
    assert Profile.from_options(tomllib.loads(block("toml"))).columns["coins"] == "paid"
