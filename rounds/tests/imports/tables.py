"""Small files to read, and short ways to read and import them."""

import csv
import io
import json
from contextlib import closing

import openpyxl
from django.core.management import CommandError, call_command

from rounds.checking.check import check_files
from rounds.core.conventions import Conventions
from rounds.core.draft import Refused
from rounds.core.profile import Profile
from rounds.core.staging import Staging
from rounds.core.times import read_zone
from rounds.imports.importer import Importer, digest_of
from rounds.imports.queries import reading_of
from rounds.ledger.cores import on_every_core
from rounds.reading.files import FileReader, no_times, opened
from rounds.reading.options import ReadingOptions
from rounds.tests.support import OPERATOR
from rules import RuleSet
from rules.engine.named import NamedRules

CLEAN = """\
round,played_at,table,player,role,cards,bet,bid,paid
R1,2026-03-01 20:15:00,T1,阿牛,banker,AD 2S 3C 5D KH,,1,1489.5
R1,2026-03-01 20:15:00,T1,0012,player,4S 5S 8S 9C JH,1480,,-1480
R1,2026-03-01 20:15:00,T1,小马,player,2H 3D 4C 6H 8D,9.5,,-9.5
R2,2026-03-25 09:05:00,T2,0012,player,2H 3D 4C 6H 8D,20,,-40
R2,2026-03-25 09:05:00,T2,大象,banker,KH 5D 5C 3H 2D,,2,40
"""


def rows_of(text=CLEAN):
    return list(csv.reader(io.StringIO(text)))


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_xlsx(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([None if cell == "" else cell for cell in row])
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def write(folder, content, name="log.csv"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def reading(zone="Asia/Shanghai", rules="classic", limit=None, **options):
    def preset(name, fingerprint=None):
        return NamedRules.of(RuleSet.preset(name))

    profile = Profile.from_options(options)
    return ReadingOptions(
        Conventions(preset(rules), preset, zone=zone and read_zone(zone), profile=profile), profile, limit
    )


def read_drafts(path, options):
    with opened([path]) as files, closing(FileReader(options)) as reader:
        reader.copy(files)
        if reader.lacks_times:
            raise no_times()
        return [reader.file_round(spooled).read(reader.conventions) for spooled in reader.spool.rounds()]


def read(folder, content, name="log.csv", **options):
    return read_drafts(write(folder, content, name), reading(**options))


def content_of(results):
    """By ref: a refusal's code, or all that was read apart from seats."""
    return {
        each.ref: each.code
        if isinstance(each, Refused)
        else (
            each.played_at,
            each.table,
            each.bid,
            {hand.player: (hand.banker, hand.cards, hand.bet, hand.paid) for hand in each.hands},
        )
        for each in results
    }


def run(command, *args):
    """The exit code, the standard output, and the standard error with the closing message."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    try:
        call_command(command, *map(str, args), stdout=out, stderr=err)
    except CommandError as error:
        code = error.returncode
        err.write(str(error))
    return code, out.getvalue(), err.getvalue()


def imported(path, *args):
    code, out, err = run("import_rounds", path, *args, "--json")
    assert code in (0, 1), err
    summary = json.loads(out)
    assert code == bool(summary["refused"])
    return summary


def import_in_batches(source, path, size, show_progress=lambda phase, share: None):
    """As the command does, but with batches so small that a short file has several."""
    reading = reading_of(source)
    with opened([path]) as files, Staging() as spool:
        findings = check_files(
            files=files, reading=reading, options=None, spool=spool, spread=on_every_core, batch_size=size
        )
        importer = Importer(source, findings, spool, OPERATOR)
        importer.record(digest_of(files, reading), show_progress, batch_size=size)
    return importer


def counts(summary):
    return {
        name: summary[name]
        for name in ("recorded", "flagged", "known", "refused", "unchecked", "partly_checked", "replaced")
        if summary[name]
    }


def swap(text, *pairs):
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text
