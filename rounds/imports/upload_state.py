"""Where an upload has got to. It is kept in the upload's spool, and committed with each step's work, so a
worker that dies loses only that step."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256

from django.core.files import locks

from rounds.diagnosis.diagnose import Diagnosis
from rounds.imports.importer import Importer, Phase, Progress
from rounds.imports.queries import reading_of_upload
from rounds.imports.reading.file import FileState
from rounds.imports.reading.scratch import Scratch
from rounds.models import Upload
from rules import RulesError
from rules.engine.messages import Message

ORIGINAL = "original"


@dataclass
class UploadState:
    # Of the options that it was read with. Under any others it starts again.
    fingerprint: str
    progress: Progress
    # Why the first pass stopped, and the option that settles it.
    stopped: Message | None = None
    option: str | None = None
    diagnosis: Diagnosis | None = None

    @property
    def is_working(self) -> bool:
        return not self.stopped and self.progress.stage not in (Phase.CHECKED, Phase.DONE)


@dataclass
class OpenUpload:
    state: UploadState
    importer: Importer
    scratch: Scratch

    def save(self) -> None:
        self.scratch.db.execute("REPLACE INTO state VALUES (1, ?)", [pickle.dumps(self.state)])
        self.scratch.db.commit()


class UploadGone(RulesError):
    def __init__(self) -> None:
        super().__init__("not_found", Message("This file is no longer on the server. Upload it again."))


@contextmanager
def open_upload(upload: Upload) -> Iterator[OpenUpload]:
    """One request at a time: another tab waits for this one's step."""
    try:
        file = (upload.path / ORIGINAL).open("rb")
    except FileNotFoundError:
        raise UploadGone from None
    with file:
        locks.lock(file, locks.LOCK_EX)
        if not (upload.path / ORIGINAL).exists():
            raise UploadGone
        upload.refresh_from_db()  # it may have changed while we waited
        reading = reading_of_upload(upload)
        options = f"{reading.fingerprint} {reading.conventions.rules} {reading.chosen.encoding}"
        fingerprint = sha256(options.encode()).hexdigest()
        with Scratch(upload.path) as scratch:
            state = _load(scratch)
            if state is None or state.fingerprint != fingerprint:
                scratch.clear()
                state = UploadState(fingerprint, Progress(FileState(upload.name)))
            scratch.db.execute("CREATE TABLE IF NOT EXISTS state (id INTEGER PRIMARY KEY, content)")
            importer = Importer(
                source=upload.source, file=file, reading=reading, scratch=scratch, progress=state.progress
            )
            yield OpenUpload(state, importer, scratch)


def _load(scratch: Scratch) -> UploadState | None:
    if "state" not in scratch.tables:
        return None
    saved = scratch.db.execute("SELECT content FROM state").fetchone()
    try:
        # Only this module writes it, in the folder that also holds the site's keys.
        return pickle.loads(saved[0]) if saved else None
    except (AttributeError, ImportError, TypeError):  # written by another version
        return None
