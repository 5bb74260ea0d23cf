"""The real settings, in a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

os.environ["NIUNIU_DATA"] = tempfile.mkdtemp(prefix="niuniu-test-")
os.environ["NIUNIU_ANONYMOUS_RATE"] = "100000/minute"
atexit.register(shutil.rmtree, os.environ["NIUNIU_DATA"], ignore_errors=True)

from niuniu_site.settings import *  # noqa: E402, F403
from niuniu_site.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Tests leave downloads unread.
DOWNLOADS_AT_ONCE = 1000
WHITENOISE_AUTOREFRESH = True
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads get real locking.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
# Jobs run at once. The real worker is tested as a process, with the real settings.
RUN_JOBS_AT_ONCE = True
