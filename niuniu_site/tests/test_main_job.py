"""The product's main job, from the real commands: a server's log is checked, recorded and replayed."""

import json
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from niuniu_site.tests.processes import Site
from rounds.tests.checking.support import EXIT_CODES, faulty
from rounds.tests.imports.server_logs import LOGS, expected_of

# One has a biased shuffle, and the others lack stakes or a banker's payout. The rest are clean or faulty.
VERDICTS = {"nlmayday.csv.gz": "suspicious", "h5server.jsonl.gz": "incomplete", "ky.json": "incomplete"}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Each log gets a source of its own in it, since setting up a database takes longer than a check."""
    with closing(Site(tmp_path_factory.mktemp("main-job") / "data")) as site:
        yield site


def check_and_import(site, log, folder, source):
    """The check's findings, and the refs that the import then flags."""
    profile, rules = folder / "profile.toml", folder / "rules.toml"
    check = site.run("check_log", log, "--json", "--save-profile", profile, "--save-rules", rules)
    found = json.loads(check.stdout)
    assert check.returncode == EXIT_CODES[found["verdict"]], check.stderr
    site.output("add_source", source, "--timezone", "Asia/Shanghai")
    options = "--source", source, "--profile", profile, "--rules", rules, "--json"
    assert json.loads(site.output("import_rounds", log, *options))["recorded"] == found["rounds"]
    exported = site.output("export_rounds", "--source", source, "--status", "flagged", "--format", "jsonl")
    return found, {json.loads(line)["ref"] for line in exported.splitlines()}


@pytest.mark.parametrize("name", LOGS)
def test_a_logs_faults_are_found_with_no_option_and_flagged_on_import(site, server_logs, tmp_path, name):
    expected = expected_of(server_logs, name)
    found, flagged = check_and_import(site, server_logs / name, tmp_path, name.replace(".", "-"))
    assert [fault["line"] for fault in found["faults"]] == expected["faulty_lines"]
    assert [fault["line"] for fault in found["faults"] if fault["cause"] == "tie"] == expected["tie_lines"]
    assert (found["rounds"], found["unread"]) == (expected["rounds"], 0)
    assert found["verdict"] == VERDICTS.get(name, "faults" if expected["faulty_lines"] else "clean")
    # Nothing in that feed confirms a stake.
    assert found["confidence"] == ("likely" if name == "ky.json" else "sure")
    assert flagged == faulty(found)


def test_a_flagged_round_replays_in_a_browser(sqlite_site, server_logs, browser, tmp_path):
    server = sqlite_site.serve().ready()
    _found, [ref] = check_and_import(sqlite_site, server_logs / "jokers.jsonl.gz", tmp_path, "game")
    page = browser.new_context(base_url=f"http://{server.host}:{server.port}").new_page()
    page.goto("/accounts/login/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", re.search(r"Password: (\S+)", server.said)[1])
    page.click("main button")
    page.goto("/rounds/?source=game&status=flagged")
    page.get_by_role("link", name=ref).click()
    expect(page.get_by_role("heading", level=1)).to_contain_text(ref)
    expect(page.get_by_text("but the rules say").last).to_be_visible()
