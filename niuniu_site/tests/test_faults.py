"""Real processes, killed, crowded and starved. Nothing acknowledged is lost or doubled; nobody gets a 500."""

import json
import random
import signal
import time

from niuniu_site.tests.crowd import Crowd, wait_until, write_rounds
from rounds.ledger.record import BATCH_SIZE

MEGABYTE = 1024 * 1024


def test_the_server_is_killed_again_and_again(site):
    chance, server = random.Random(1), site.serve().ready()
    with Crowd([server], site.key(), may_drop=True) as crowd:
        for _ in range(3):
            crowd.wait_for_more(chance.randrange(10, 40))
            time.sleep(chance.uniform(0, 0.03))
            server.kill()
            # Only the parent was killed. Had a worker outlived it, the port would not be free.
            server = site.serve(port=server.port).ready()
        crowd.wait_for_more(10)
    crowd.check(site)


def test_the_importer_is_killed_and_run_again(site, tmp_path):
    chance, key, total = random.Random(2), site.key(), 2 * BATCH_SIZE
    file = write_rounds(tmp_path / "rounds.jsonl", range(total))
    # Killed while it stores the first batch, then while it stores a later one.
    for least in (0, 1):
        importer = site.start("import_rounds", file)
        wait_until(lambda least=least: site.log_size() >= least and site.is_writing())
        time.sleep(chance.uniform(0, 0.1))
        importer.kill()
        assert importer.wait() == -signal.SIGKILL
    stored = site.log_size()
    summary = json.loads(site.output("import_rounds", file, "--json"))
    assert (summary["known"], summary["recorded"], summary["refused"]) == (stored, total - stored, 0)
    Crowd([site.serve().ready()], key).check(site, imported=range(total))


def test_eight_clients_and_an_import_send_the_same_rounds_to_two_servers(site, tmp_path):
    servers = [starting.ready() for starting in [site.serve(), site.serve()]]
    assert sum("Password" in server.said for server in servers) == 1
    numbers = range(3000)
    file = write_rounds(tmp_path / "rounds.jsonl", numbers)
    with Crowd(servers, site.key()) as crowd:
        crowd.wait_for_more(16)
        summary = json.loads(site.output("import_rounds", file, "--json"))
        crowd.wait_for_more(16)
    crowd.check(site, imported=numbers)
    assert summary["known"] > 0
    assert summary["recorded"] + sum(new for *_, new in crowd.acknowledged) == len(crowd.feed)


def test_sqlite_finds_no_room(sqlite_site, tmp_path):
    site, key = sqlite_site, sqlite_site.key()
    limit = (site.folder / "niuniu.sqlite3").stat().st_size + MEGABYTE
    file = write_rounds(tmp_path / "rounds.jsonl", range(5000))
    stopped = site.run("import_rounds", file, largest_file=limit)
    assert (stopped.returncode, "Traceback" in stopped.stderr) == (2, False)

    server = site.serve(largest_file=limit).ready()
    with Crowd([server], key, clients=3, batch=50, may_drop=True) as crowd:
        crowd.wait_for(lambda: crowd.refusals >= 5)
        assert crowd.acknowledged
        assert server.ask("/api/v1/rounds/", key=key).status == 200
        server.kill()
        site.serve(port=server.port).ready()
    site.output("import_rounds", file)
    crowd.check(site, imported=range(5000))


def test_postgresql_restarts_crashes_and_finds_no_room(cluster, cluster_site):
    server, key = cluster_site.serve().ready(), cluster_site.key()
    with Crowd([server], key, clients=4, batch=50) as crowd:
        for mode in ("fast", "immediate"):
            crowd.wait_for_more(200)
            cluster.stop(mode)
            refused = crowd.refusals
            assert server.ask("/healthz").status == 503
            crowd.wait_for(lambda refused=refused: crowd.refusals > refused)
            cluster.start()

        cluster.stop("fast")
        cluster.start(largest_file=MEGABYTE)
        crowd.wait_for(lambda: "File too large" in server.log.read_text())
        cluster.stop()
        cluster.start()
        crowd.wait_for_more(200)
    crowd.check(cluster_site)
