"""What each release wrote still opens, whole. Never change anything in `frozen/` to make these pass."""

import json
import subprocess

import pytest

from niuniu_site.tests.freeze import FROZEN, dump_of, thaw
from rounds.models.guards import fact_models
from rounds.tests.support import a_round

RELEASES = sorted(FROZEN.glob("*/"), key=lambda folder: [int(part) for part in folder.name.split(".")])
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def within(old, new):
    """A later release may add fields."""
    if isinstance(old, dict):
        return all(key in new and within(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(within, old, new))
    return old == new


def without_wording(line):
    data = json.loads(line)
    return data | {"findings": [(each["code"], each["seat"]) for each in data["findings"]]}


@each_release
def test_its_data_migrates_opens_audits_and_takes_more(site, release):
    thaw(release, site.folder)
    if site.database_url:
        subprocess.run(
            ["pg_restore", "--no-owner", "--dbname", site.database_url, dump_of(release)], check=True
        )
    server, key = site.serve().ready(), (release / "api.key").read_text()

    def get(route):
        return server.ask(f"/api/v1/{route}", key=key)

    old = (release / "rounds.jsonl").read_bytes().splitlines()
    new = get("exports/rounds.jsonl").body.splitlines()
    assert within([*map(without_wording, old)], [*map(without_wording, new)])
    receipt = json.loads((release / "receipt.json").read_bytes())
    entries = get("changes/").json()["results"]
    assert within(receipt, get(f"rounds/{entries[receipt['index']]['round']}/receipt/").json())

    assert server.ask("/api/v1/rounds/", a_round("later"), key).status == 201
    assert (
        json.loads(site.output("audit", "--checkpoint", release / "checkpoint", "--json"))["problems"] == []
    )
    if release == RELEASES[-1]:
        kinds = {model.entry_kind for model in fact_models()}
        assert {each["kind"] for each in entries} == kinds, "freeze a folder with the new kind of entry"


@each_release
def test_its_receipt_holds(sqlite_site, release):
    key = (release / "verifier.key").read_text()
    assert "corrected" in sqlite_site.output("verify_receipt", release / "receipt.json", "--key", key)
