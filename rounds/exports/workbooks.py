"""Has the worker build large workbooks, which take minutes and cannot be sent until they are whole.

A job's arguments include what the asker may see. So asking again finds the same job, and nobody finds one
that holds more than they may see.
"""

import json
from collections.abc import Mapping
from datetime import timedelta
from typing import BinaryIO

from rounds.actor import Actor
from rounds.exports.formats import ExportForm, export, has_more_rows
from rounds.jobs.tasks import Run, task
from rounds.models import Job, Player
from rules import RulesError
from rules.engine.messages import Message

# A workbook of this many rows takes a few seconds, which a request can spare.
MOST_ROWS_AT_ONCE = 10_000
# Each job keeps the worker from imports for a while, and the same asker can order any number of them.
MOST_JOBS_OF_ONE_ASKER = 3
WORKBOOK = "rounds.xlsx"


def job_for(actor: Actor, parameters: Mapping[str, str]) -> Job | None:
    """The job that builds this workbook, ordered now if need be. None if the workbook needs no job."""
    wanted = ExportForm(parameters, actor).to_filter("source")
    asker = json.dumps([actor.by, actor.sees_all_players, sorted(actor.player_ids), actor.source_id])
    # As text, because PostgreSQL's JSON cannot hold every character that an address can.
    order = {"asker": asker, "parameters": json.dumps(dict(parameters), sort_keys=True)}
    if job := build_workbook.find(**order):
        return job
    if not has_more_rows(actor, wanted, than=MOST_ROWS_AT_ONCE):
        return None
    unfinished = build_workbook.jobs().filter(kept_until=None)
    if sum(job.arguments["asker"] == asker for job in unfinished) >= MOST_JOBS_OF_ONE_ASKER:
        message = Message("Several workbooks are being built for you already. Wait for those, or use CSV.")
        raise RulesError("conflict", message)
    return build_workbook.ask(**order)


def collect(job: Job) -> BinaryIO:
    """Open a finished job's workbook, or raise the reason why there is none. Either ends the job."""
    try:
        if job.failure:
            raise job.failure
        return (job.path / WORKBOOK).open("rb")
    finally:
        job.remove()


# A workbook that nobody fetched is soon out of date, and takes up room.
@task(kept_for=timedelta(minutes=15))
def build_workbook(run: Run, *, asker: str, parameters: str) -> None:
    by, sees_all_players, player_ids, source_id = json.loads(asker)
    players = tuple(Player.objects.filter(pk__in=player_ids))
    actor = Actor(by, is_auditor=sees_all_players, players=players, source_id=source_id)
    form = ExportForm(json.loads(parameters), actor)
    with (run.folder / WORKBOOK).open("wb") as file:
        file.writelines(export(actor, form.to_filter("source"), "xlsx", form.cleaned_data["language"]))
