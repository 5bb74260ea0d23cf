"""Short ways to check a log from the command, and to import it with what the check saved."""

import json

from rounds.history.filters import RoundFilter
from rounds.history.queries import all_rounds
from rounds.tests.imports.tables import imported, run, write
from rounds.tests.support import OPERATOR

EXIT_CODES = {"clean": 0, "faults": 1, "suspicious": 1, "none": 2, "incomplete": 3}


def checked(path, *options):
    """Its findings. The command needs no database, so a test has none unless it asks for one."""
    code, out, err = run("check_log", path, "--json", *options)
    found = json.loads(out)
    assert code == EXIT_CODES[found["verdict"]], err
    assert found["checked"] + found["partly_checked"] + found["unread"] == found["rounds"]
    return found


def faulty(found):
    return {fault["ref"] for fault in found["faults"]}


def asked(found):
    return [question["question"] for question in found["questions"]]


def jsonl(folder, rounds, name="log.jsonl"):
    return write(folder, "".join(json.dumps(data, default=str) + "\n" for data in rounds), name)


def saving(folder):
    return "--save-profile", folder / "profile.toml", "--save-rules", folder / "rules.toml"


def saved(folder):
    return "--profile", folder / "profile.toml", "--rules", folder / "rules.toml"


def imported_alike(log, found, folder, *options):
    """The stored rounds, after an import with every question answered by "That is our rule"."""
    rules = folder / "rules.toml"
    rules.write_text(rules.read_text().replace("confirmed = false", "confirmed = true"))
    summary = imported(log, *saved(folder), "--timezone", "Asia/Shanghai", *options)
    stored = list(all_rounds(OPERATOR, RoundFilter()))
    assert summary["recorded"] == len(stored) == found["rounds"] - found["unread"]
    assert {record.ref for record in stored if record.findings} == faulty(found)
    return stored
