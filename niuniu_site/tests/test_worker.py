"""The background worker, as `serve` and `demo` keep it, with real processes."""

import json
import os
import re
import signal
from pathlib import Path

import pytest

from niuniu_site.tests.crowd import numbered, wait_until
from niuniu_site.tests.processes import Visitor
from rounds.ledger.record import BATCH_SIZE

pytestmark = pytest.mark.skipif(not Path("/proc/self").exists(), reason="workers are found through /proc")


def workers_of(server):
    """The ids of the server's children that are background workers."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_child = f"PPid:\t{server.process.pid}\n" in (process / "status").read_text()
            if is_child and b"worker\0--once" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def has_ended(pid):
    try:
        return "State:\tZ" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def kill_worker(server):
    wait_until(lambda: workers_of(server))
    [worker] = workers_of(server)
    os.kill(worker, signal.SIGKILL)
    wait_until(lambda: has_ended(worker))


def checked_upload(visitor, rounds):
    """Uploads that many rounds, and gives the address of their preview once the worker has made it."""
    lines = "".join(json.dumps(numbered(number)) + "\n" for number in range(rounds))
    source = re.search(r'name="source".*?value="([^"]+)"', visitor.get("/imports/").text, re.S)[1]
    preview = visitor.post("/imports/", {"source": source}, files={"file": ("log.jsonl", lines)}).url
    wait_for_job(visitor, preview)
    return preview


def wait_for_job(visitor, upload):
    wait_until(lambda: not visitor.get(upload, Accept="application/json").json()["working"])


def test_an_import_outlives_its_worker_and_its_server_with_nothing_doubled(site):
    total, server = 3 * BATCH_SIZE, site.serve().ready()
    visitor = Visitor(server, "admin", re.search(r"Password: (\S+)", server.said)[1])
    upload = checked_upload(visitor, total)
    seen = re.search(r'name="seen" value="(.+?)"', visitor.get(upload).text)[1]
    visitor.post(upload, {"action": "confirm", "seen": seen})

    wait_until(site.log_size)
    kill_worker(server)
    stored = site.log_size()
    assert stored < total

    wait_until(lambda: site.log_size() > stored)
    [worker] = workers_of(server)
    server.kill()
    wait_until(lambda: has_ended(worker))

    site.serve(port=server.port).ready()
    wait_for_job(visitor, upload)
    result = visitor.get(upload)
    assert result.url.endswith("/imports/1/")
    assert f"{total:,}" in result.text or str(total) in result.text
    assert site.log_size() == site.audited_rounds() == total


def test_the_demo_keeps_a_worker_on_its_own_data(sqlite_site):
    server = sqlite_site.serve(command="demo").ready()
    kill_worker(server)
    visitor = Visitor(server, "operator", re.search(r"operator +(\S+)", server.said)[1])
    assert 'name="seen"' in visitor.get(checked_upload(visitor, 3)).text
    assert [path.name for path in sqlite_site.folder.iterdir()] == ["demo"]
