"""Game servers that send rounds and retry as the docs say, and a reader that follows the changes."""

import json
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from itertools import count
from threading import Event

from niuniu_site.tests.processes import PATIENCE
from rounds.tests.support import a_round


def numbered(number):
    return a_round(f"R{number}", bob={"player": f"p{number % 40}"})


def write_rounds(path, numbers):
    path.write_text("".join(json.dumps(numbered(number)) + "\n" for number in numbers))
    return path


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


class Crowd:
    """Within `with`, the clients all send much the same rounds at much the same time."""

    def __init__(self, servers, key, *, clients=8, batch=1, may_drop=False):
        self.servers, self.key, self.clients, self.batch, self.may_drop = (
            servers,
            key,
            clients,
            batch,
            may_drop,
        )
        self.acknowledged, self.feed, self.refusals = [], [], 0
        self._finish, self._give_up = Event(), Event()

    def __enter__(self):
        self._pool = ThreadPoolExecutor(self.clients + 1)
        self._work = [self._pool.submit(self._send, random.Random(seed)) for seed in range(self.clients)]
        self._work.append(self._pool.submit(self._follow))
        return self

    def __exit__(self, failure, *details):
        (self._give_up if failure else self._finish).set()
        try:
            for work in self._work:
                work.result(PATIENCE)
        finally:
            self._give_up.set()
            self._pool.shutdown()

    def wait_for(self, condition):
        wait_until(lambda: condition() or any(work.done() and work.result() for work in self._work))

    def wait_for_more(self, answers):
        target = len(self.acknowledged) + answers
        self.wait_for(lambda: len(self.acknowledged) >= target)

    def check(self, site, imported=()):
        """Every acknowledged round is there once, under the id it was given, and the reader saw it all."""
        self._give_up.clear()
        while self._read_on():
            pass
        assert [change["index"] for change in self.feed] == list(range(len(self.feed)))
        ids = {change["ref"]: change["round"] for change in self.feed}
        assert len(ids) == len(self.feed) == site.audited_rounds()
        assert set(ids) == {ref for ref, *_ in self.acknowledged} | {f"R{number}" for number in imported}
        assert all(ids[ref] == round_id for ref, round_id, _ in self.acknowledged)
        assert set(Counter(ref for ref, _, new in self.acknowledged if new).values()) <= {1}

    def _send(self, chance):
        for step in count():
            if self._finish.is_set():
                return
            first = (step * 3 + chance.randrange(3)) * self.batch
            rounds = [numbered(number) for number in range(first, first + self.batch)]
            if self.batch == 1:
                answer = self._ask(chance, "rounds/", rounds[0])
                self.acknowledged.append((rounds[0]["ref"], answer.json()["id"], answer.status == 201))
            else:
                results = self._ask(chance, "rounds/batch/", {"rounds": rounds}).json()["results"]
                self.acknowledged += [
                    (each["ref"], each["id"], each["result"] == "recorded") for each in results
                ]

    def _follow(self):
        while not self._finish.is_set():
            if not self._read_on():
                time.sleep(0.05)

    def _read_on(self):
        place = "&after={index}&hash={hash}".format(**self.feed[-1]) if self.feed else ""
        page = self._ask(random.Random(len(self.feed)), f"changes/?limit=1000{place}").json()
        self.feed += page["results"]
        return page["next"]

    def _ask(self, chance, path, body=None):
        while not self._give_up.is_set():
            try:
                answer = chance.choice(self.servers).ask(f"/api/v1/{path}", body, self.key)
            except (OSError, HTTPException):
                if not self.may_drop:
                    raise
            else:
                if answer.status in (200, 201):
                    return answer
                assert (answer.status, "Retry-After" in answer.headers) == (503, True), answer
                self.refusals += 1
            time.sleep(0.1)
        raise TimeoutError
