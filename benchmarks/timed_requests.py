"""Times requests against NIUNIU_DATA. Takes {name: URL} as JSON, and prints {name: [seconds, queries]}."""

import json
import os
import sys

import django

from benchmarks.figure import median_seconds

RUNS = 9


def time_requests(urls: dict[str, str]) -> dict[str, tuple[float, int]]:
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    client = Client(headers={"host": "localhost"})
    client.force_login(User.objects.get_or_create(username="bench", is_superuser=True, is_staff=True)[0])

    def measure(url: str) -> tuple[float, int]:
        # The first request also compiles the templates and fills the database's cache.
        if (status := client.get(url, follow=True).status_code) != 200:
            raise SystemExit(f"{url} answered {status}")
        with CaptureQueriesContext(connection) as queries:
            client.get(url, follow=True)
        count = len(queries)
        return median_seconds(lambda: client.get(url, follow=True), RUNS), count

    return {name: measure(url) for name, url in urls.items()}


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "niuniu_site.settings"
    django.setup()
    print(json.dumps(time_requests(json.loads(sys.argv[1]))))
