"""`backup` must dump the database that the site uses, and notice when it has not."""

import os
import shutil
import subprocess

from niuniu_site.tests.crowd import write_rounds
from niuniu_site.tests.postgres import new_database


def test_the_dump_is_of_the_sites_database_and_is_checked(cluster, cluster_site, tmp_path):
    site = cluster_site
    site.database_url = f"postgres:///postgres?host=127.0.0.1&port={cluster.port}&user=postgres"
    site.output("import_rounds", write_rounds(tmp_path / "rounds.jsonl", [4711]))
    site.output("backup", tmp_path / "good")
    assert b"R4711" in subprocess.check_output(["pg_restore", "-f-", tmp_path / "good" / "niuniu.pgdump"])

    def back_up_with(script):
        """Runs a backup with a `pg_dump` that goes wrong and still exits 0."""
        (tmp_path / "pg_dump").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "pg_dump").chmod(0o755)
        result = site.run("backup", tmp_path / "bad", PATH=f"{tmp_path}:{os.environ['PATH']}")
        assert (result.returncode, list((tmp_path / "bad").iterdir())) == (2, [])
        return result.stderr

    pg_dump = shutil.which("pg_dump")
    with new_database(cluster.url) as another:
        assert "does not hold this site's records" in back_up_with(f'{pg_dump} "$@" --dbname={another}')
    cut_short = f'{pg_dump} "$@" && truncate --size=-40 {tmp_path}/bad/unfinished'
    assert "could not be copied" in back_up_with(cut_short)
