"""An audit never passes a folder that has lost its records."""

import pytest

from niuniu_site.tests.processes import Site


@pytest.mark.parametrize("content", [None, b"", b"SQLite format 3\0"], ids=["missing", "empty", "cut short"])
def test_it_exits_2_and_makes_no_database_or_signing_key(tmp_path, content):
    database = tmp_path / "niuniu.sqlite3"
    if content is not None:
        database.write_bytes(content)
    audit = Site(tmp_path).start("audit", "--all")
    audit.communicate()
    assert audit.returncode == 2
    assert database.exists() == (content is not None)
    assert not (tmp_path / "signing.key").exists()
