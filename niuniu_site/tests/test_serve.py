import json
import re
import signal
import socket
import time

import pytest
from django.contrib.auth.models import User

from rounds.accounts.services import create_first_admin
from rounds.tests.support import a_round


def test_from_a_first_start_to_a_clean_stop(site):
    first = site.serve(NIUNIU_ANONYMOUS_RATE="20/hour").ready()
    assert re.search("Username: admin\n  Password: .{19}\n", first.said)
    for path in ("/healthz", "/static/niuniu/site.css", "/static/admin/css/base.css"):
        assert first.ask(path).status == 200
    assert first.ask("/healthz", Host="elsewhere.example").status == 400

    in_chunks = iter([json.dumps(a_round()).encode()])
    assert first.ask("/api/v1/rounds/", in_chunks, site.key()).status == 201
    # Each request is a new connection, so both workers answer; they share one allowance.
    assert [first.ask("/").status for _ in range(40)].count(200) == 20

    with socket.create_connection((first.host, first.port)) as connection:
        connection.sendall(b"GET /links/ThisStandsInForAToken/ and more\r\n\r\n")
        assert b" 400 " in connection.recv(100)
    assert "ThisStandsInForAToken" not in first.log.read_text()

    taken = site.run("serve", "--port", first.port)
    assert (taken.returncode, taken.stdout) == (2, "")
    assert f"port {first.port}: Address already in use" in taken.stderr

    # A request that has begun is still answered after the signal to stop.
    with socket.create_connection((first.host, first.port)) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /healthz HTTP/1.1\r\n")
        received = connection.makefile("rb")
        assert b"ok\n" in received
        first.process.send_signal(signal.SIGTERM)
        time.sleep(1.5)
        connection.sendall(b"Host: localhost\r\n\r\n")
        assert b" 200 " in received.readline()
    assert first.process.wait(30) == 0
    assert "Traceback" not in first.log.read_text()

    second = site.serve(port=first.port).ready()
    assert "Password" not in second.said
    assert second.ask("/healthz").status == 200
    second.process.send_signal(signal.SIGINT)
    assert second.process.wait(30) == 0


def test_one_process_serves_where_there_is_no_gunicorn(sqlite_site, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['gunicorn'] = None")
    server = sqlite_site.serve(PYTHONPATH=str(tmp_path)).ready()
    assert server.ask("/healthz").status == 200
    server.process.terminate()
    assert server.process.wait(30) == 0


KILLED_AS_IT_MIGRATES = """
import os
from django.core.management import call_command
from django.db import connection

def kill(execute, sql, parameters, *rest):
    if sql.startswith('INSERT INTO "django_migrations"') and "rounds" in parameters:
        os.kill(os.getpid(), 9)
    return execute(sql, parameters, *rest)

with connection.execute_wrapper(kill):
    call_command("migrate")
"""


def test_a_first_migrate_that_was_killed_is_run_again(site):
    assert site.run("shell", "-c", KILLED_AS_IT_MIGRATES).returncode == -signal.SIGKILL
    site.output("migrate")
    assert site.audited_rounds() == 0


@pytest.mark.parametrize("option", [("--port", 70000), ("--workers", 0)])
def test_a_bad_option_is_a_message(sqlite_site, option):
    result = sqlite_site.run("serve", *option)
    assert (result.returncode, option[0] in result.stderr, "Traceback" in result.stderr) == (2, True, False)


def test_the_first_admin_takes_over_nobodys_account(make_user):
    make_user("admin")
    name, password = create_first_admin()
    assert User.objects.get(is_superuser=True, username=name).check_password(password)
    assert (name, create_first_admin()) == ("admin2", None)
