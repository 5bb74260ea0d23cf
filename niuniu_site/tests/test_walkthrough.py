"""Follows docs/walkthrough.md as its reader would: its own commands, and then its clicks in a browser."""

import re
import shlex
import shutil

from playwright.sync_api import expect

from niuniu_site.environment import CHECKOUT

TEXT = (CHECKOUT / "docs/walkthrough.md").read_text()


def run_commands(site, text):
    """Each command must print the lines that the page shows under it."""
    for command, shown in re.findall(r"^\$ niuniu (.+)\n((?:[^$`].*\n)*)", text, re.M):
        result = site.run(*shlex.split(command))
        # It exits 1 for the faults that it finds.
        assert result.returncode == command.startswith("check_log"), result.stderr
        assert set(shown.splitlines()) <= set(result.stdout.splitlines()), result.stdout


def test_from_a_log_to_a_repaid_player(sqlite_site, browser, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(CHECKOUT / re.search(r"copy `(.+?)`", TEXT)[1], "log.csv")
    before, after = TEXT.split("niuniu serve")
    run_commands(sqlite_site, before)

    server = sqlite_site.serve().ready()
    page = browser.new_context(base_url=f"http://{server.host}:{server.port}").new_page()
    admin, owed = re.findall(r"<http://127.0.0.1:8000(.+?)>", after)
    labels = iter(re.findall(r"\*\*(.+?)\*\*", after))

    def click(role):
        page.get_by_role(role, name=next(labels)).first.click()

    page.goto(admin)
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", re.search(r"Password: (\S+)", server.said)[1])
    page.click("main button")
    click("link")
    click("link")
    expect(page.get_by_text(re.search("^> (.+)", after, re.M)[1]).first).to_be_visible()
    click("button")
    expect(page.get_by_text("is posted")).to_be_visible()

    page.goto(owed)
    rows = [
        r"\s*".join(map(re.escape, row.split(" | "))) for row in re.findall(r"^\| (p\d.+) \|", after, re.M)
    ]
    expect(page.locator("main tbody tr")).to_have_text([re.compile(row) for row in rows])
    click("link")
    click("link")
    with page.expect_navigation():
        click("button")
    page.goto(owed)
    expect(page.locator("main tbody tr")).to_have_text([re.compile("p045")])
    assert list(labels) == []

    run_commands(sqlite_site, after)
