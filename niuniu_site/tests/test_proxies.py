"""The site behind the nginx block of docs/deployment.md, and in front of PgBouncer."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from copy import copy

import pytest

from niuniu_site.environment import CHECKOUT
from niuniu_site.tests.crowd import Crowd, wait_until
from niuniu_site.tests.postgres import free_port
from niuniu_site.tests.processes import MEGABYTE
from niuniu_site.tests.world import ROUTES

NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path unused; uwsgi_temp_path unused;
    scgi_temp_path unused;
    %s
}
"""
# Forgetting everything after each transaction makes certain what would otherwise go wrong now and then.
PGBOUNCER = """
[databases]
postgres = host=127.0.0.1 port=%d user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
server_reset_query_always = 1
"""
TOKEN = "0123456789abcdef" * 2


def program(name):
    return (
        shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"{name} is not installed")
    )


@contextmanager
def running(command, port, **options):
    def listens():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            wait_until(listens)
            yield
        finally:
            process.kill()


def test_behind_nginx_refusals_are_ours_and_no_token_is_logged(sqlite_site, tmp_path):
    nginx, server = program("nginx"), sqlite_site.serve(NIUNIU_PROXIES="1").ready()
    proxy, key = copy(server), sqlite_site.key()
    proxy.port = free_port()
    block = re.search("```nginx(.+?)```", (CHECKOUT / "docs/deployment.md").read_text(), re.S)[1]
    block = re.sub("ssl_certificate.*", "", block).replace("443 ssl", f"127.0.0.1:{proxy.port}")
    block = block.replace(":8000;", f":{server.port};").replace("/var/log/nginx", str(tmp_path))
    (tmp_path / "nginx.conf").write_text(NGINX % block)

    with running([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "errors.log"], proxy.port):
        for megabytes, sent_key, status in [(5.5, key, 413), (30, key, 413), (4, "wrong", 401)] * 10:
            answer = proxy.ask("/api/v1/rounds/", b" " * int(megabytes * MEGABYTE), sent_key)
            assert (answer.status, answer.json()["type"]) == (status, "client_error")
        for link in (f"/disputes/1/{TOKEN}/", f"/links/{TOKEN}/"):
            assert proxy.ask(link).headers["Referrer-Policy"] == "strict-origin"
            proxy.ask(f"/accounts/login/?next={link}", Referer=f"http://localhost{link}")
        wait_until(lambda: (tmp_path / "niuniu.log").read_text().count("/accounts/login/") == 2)
    logged = (tmp_path / "niuniu.log").read_text()
    assert "GET /disputes/1/[hidden]" in logged
    assert TOKEN not in logged


def test_pgbouncer_in_transaction_mode(cluster, cluster_site, tmp_path):
    pgbouncer, site, port = program("pgbouncer"), cluster_site, free_port()
    (cluster.folder / "pgbouncer.ini").write_text(PGBOUNCER % (cluster.port, port))
    site.database_url = cluster.url.replace(str(cluster.port), str(port))

    with running([pgbouncer, "--quiet", cluster.folder / "pgbouncer.ini"], port, user=cluster.user):
        servers = [starting.ready() for starting in [site.serve(), site.serve()]]
        key = site.key()
        with Crowd(servers, key, clients=4) as crowd:
            crowd.wait_for_more(20)
        crowd.check(site)
        reports = [name.removeprefix("api-report-") for name in ROUTES if name.startswith("api-report-")]
        paths = [f"reports/{name}/?{query}" for name in reports for query in ("", "table=T1", "player=alice")]
        paths += ["exports/rounds.csv", "exports/rounds.jsonl"]
        statuses = {path: servers[0].ask(f"/api/v1/{path}", key=key).status for path in paths}
        assert {path: status for path, status in statuses.items() if status not in (200, 400)} == {}
        site.output("rebuild")
        site.output("backup", tmp_path / "backup")
