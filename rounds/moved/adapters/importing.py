"""An import in steps, over `import_files`. One step does the whole check, and one the whole recording."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from typing import IO

from rounds.actor import Actor, require
from rounds.core.record import RoundRecord
from rounds.imports.importer import ImportRun, import_files
from rounds.imports.reading.options import Reading
from rounds.imports.reading.packing import BLOCK, Member
from rounds.imports.reading.stop import Stop
from rounds.imports.summary import Summary
from rounds.models import Import, Source
from rounds.moved.adapters.reading import FileState, RoundsFile, Scratch
from rules.engine.messages import Message, printable


class Stage(StrEnum):
    READING = "reading"
    CHECKING = "checking"
    CHECKED = "checked"
    RECORDING = "recording"
    DONE = "done"


@dataclass
class Progress:
    """All that is known of an import between two steps. It can be pickled."""

    file: FileState
    stage: Stage = Stage.READING
    share: float = 0
    preview: Summary = field(default_factory=Summary)
    result: Summary = field(default_factory=Summary)
    first_rounds: list[RoundRecord] = field(default_factory=list)
    import_id: int | None = None
    doubt_cause: Message | None = None

    @property
    def doubt(self) -> Stop | None:
        return Stop(self.doubt_cause, "force") if self.doubt_cause else None


class Importer:
    def __init__(
        self, *, source: Source, file: IO[bytes], reading: Reading, scratch: Scratch, progress: Progress
    ) -> None:
        self.progress = progress
        self.rounds = RoundsFile(file, progress.file, reading, scratch)
        self.checked: ImportRun | None = None
        self._source, self._file, self.reading = source, file, reading
        self._run = partial(
            import_files, source=source, files=[Member(progress.file.name, file)], reading=reading
        )

    def check_some(self) -> None:
        """Raises `Stop`."""
        progress = self.progress
        self.checked = run = self._run(actor=Actor.of_command("check"), dry_run=True)
        progress.file.encoding, progress.file.header = run.summary.encoding, run.header
        if run.stop:
            raise run.stop
        progress.preview, progress.first_rounds = run.summary, run.first_rounds
        progress.doubt_cause = run.doubt.cause if run.doubt else None
        progress.file.copied, progress.stage, progress.share = True, Stage.CHECKED, 1

    def confirm(self, *, actor: Actor, name: str, force: bool) -> Import:
        require(actor.is_operator)
        progress = self.progress
        if progress.stage is not Stage.CHECKED:
            raise Stop(Message("The file has not been checked to its end yet."))
        if (doubt := progress.doubt) and not force:
            raise doubt
        # `import_files` finds the import again by this digest, which is stored and so never changes.
        digest = hashlib.sha256(self.reading.fingerprint.encode())
        self._file.seek(0)
        while block := self._file.read(BLOCK):
            digest.update(block)
        imported, _created = Import.objects.get_or_create(
            source=self._source,
            digest=digest.hexdigest(),
            defaults={"name": printable(name)[:255], "by": actor.by},
        )
        progress.import_id, progress.stage, progress.share = imported.pk, Stage.RECORDING, 0
        progress.result = progress.preview.uncounted()
        return imported

    def record_some(self, *, actor: Actor) -> None:
        progress = self.progress
        if progress.import_id is None:
            raise Stop(Message("The file has not been checked to its end yet."))
        run = self._run(actor=actor, force=True)
        if run.stop:
            raise run.stop
        progress.result, progress.stage, progress.share = run.summary, Stage.DONE, 1
