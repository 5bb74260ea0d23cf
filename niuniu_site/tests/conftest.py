import os
from contextlib import closing, nullcontext

import pytest
from django.db import connection

from niuniu_site.tests.postgres import Cluster, new_database
from niuniu_site.tests.processes import Site
from niuniu_site.tests.world import build_world


@pytest.fixture
def sqlite_site(tmp_path):
    with closing(Site(tmp_path / "data")) as site:
        yield site


@pytest.fixture
def site(tmp_path):
    """A new installation, on the kind of database that the tests are run on."""
    on_sqlite = connection.vendor == "sqlite"
    database = nullcontext("") if on_sqlite else new_database(os.environ["DATABASE_URL"])
    with database as url, closing(Site(tmp_path / "data", url)) as site:
        yield site


@pytest.fixture
def cluster():
    with closing(Cluster()) as cluster:
        cluster.start()
        yield cluster


@pytest.fixture
def cluster_site(tmp_path, cluster):
    """An installation on a PostgreSQL server of its own. It shares its folder with `sqlite_site`."""
    with closing(Site(tmp_path / "data", cluster.url)) as site:
        yield site


@pytest.fixture
def world(source, make_user, api_with_key):
    return build_world(source, make_user, api_with_key)
