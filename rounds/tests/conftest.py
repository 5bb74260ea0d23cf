import shutil

import pytest

from rounds.tests.proofs.support import write_every_kind


@pytest.fixture
def own_key_file(db, settings, tmp_path):
    """A copy of the signing key that the test may lose or replace."""
    settings.SIGNING_KEY_FILE = shutil.copy(settings.SIGNING_KEY_FILE, tmp_path / "signing.key")
    return settings.SIGNING_KEY_FILE


@pytest.fixture
def every_kind(source, own_key_file):
    write_every_kind(source)
    return source
