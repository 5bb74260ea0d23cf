"""Looks through recorded rounds for the signs of a rigged deal: at once if they are few, or else as a job."""

import json
import pickle
from collections.abc import Callable, Collection
from datetime import timedelta
from typing import NamedTuple

from django.utils.timezone import now

from rounds.actor import Actor
from rounds.checking.fairness.counts import Dealing, total
from rounds.checking.fairness.trail import Trail
from rounds.checking.fairness.verdict import Search
from rounds.core.record import Status
from rounds.history.queries import all_rounds
from rounds.jobs.tasks import Run, task
from rounds.models import Hand, Import, Job, Player, Refusal, RoundState, Source
from rounds.reports.selection import Selection, SelectionForm

# Hands and bettors. So many, which is some 20,000 rounds, are looked through in a few seconds.
MOST_SEATS_AT_ONCE = 100_000
# The log of a live game grows all the time, and looking at it again must not keep the worker from imports.
# So a result stands for this long, unless the number of rounds changes by this share.
STANDS_FOR, NOTABLE_CHANGE = timedelta(hours=1), 0.05
KEPT_FOR = timedelta(days=7)


class Look(NamedTuple):
    """The latest result, which is empty until there is one."""

    search: Search
    is_current: bool = True
    # The job that is looking again, or that failed to.
    job: Job | None = None


def look_for_signs(selection: Selection, dealt: Collection[Dealing], stakes: int) -> Look:
    rounds, seats = total(dealt, "rounds"), max(stakes, sum(dealing.hands for dealing in dealt))
    if selection.is_personal:
        # Signs are looked for in whole rounds, each of which may have thousands of bettors.
        whole = Hand.objects.filter(round__in=selection.own_hands().values("round"))
        rounds, seats = stakes, whole[: MOST_SEATS_AT_ONCE + 1].count()
    if seats <= MOST_SEATS_AT_ONCE:
        return Look(selection.cached(f"signs {rounds}", lambda: _search(selection)))
    about, log = json.dumps(selection.identity), selection.log_state()
    jobs = list(search_rounds.jobs().filter(arguments__about=about).order_by("-pk"))
    if jobs and jobs[0].failure and _age(jobs[0]) > STANDS_FOR:
        jobs.pop(0).remove()
    if not jobs or _is_outdated(jobs[0], rounds, log):
        jobs.insert(0, search_rounds.ask(about=about, rounds=rounds, log=log))
        jobs[0].refresh_from_db()
    pending = None if jobs[0].state == Job.State.DONE else jobs[0]
    for job in jobs:
        if job.state == Job.State.DONE:
            found = pickle.loads((job.path / "search").read_bytes())
            return Look(found, job.arguments["log"] == log, pending)
    return Look(Search(), is_current=False, job=pending)


def _is_outdated(job: Job, rounds: int, log: str) -> bool:
    has_changed = abs(rounds - job.arguments["rounds"]) > NOTABLE_CHANGE * rounds
    return job.is_finished and job.arguments["log"] != log and (has_changed or _age(job) > STANDS_FOR)


def _age(job: Job) -> timedelta:
    return now() - (job.kept_until - KEPT_FOR) if job.kept_until else timedelta()


@task(kept_for=KEPT_FOR, priority=-1)
def search_rounds(run: Run, *, about: str, rounds: int, log: str) -> None:
    """`about` is a `Selection.identity`. `log` only tells this job from earlier ones."""
    filters, own_ids = json.loads(about)
    source, actor = Source.objects.get(name=filters["source"]), Actor.of_command("signs")
    if own_ids is not None:
        actor = Actor("player", players=tuple(Player.objects.filter(pk__in=own_ids)))
    selection = SelectionForm(filters, actor, source).to_selection("source")
    found = _search(selection, lambda done: run.progress("", min(done / max(rounds, 1), 0.99)))
    (run.folder / "search").write_bytes(pickle.dumps(found))


def _search(selection: Selection, report: Callable[[int], None] = lambda _done: None) -> Search:
    from rounds.checking.fairness.signs import search

    source, trail = selection.source, Trail()
    if not selection.actor.sees_all_players and not selection.player_ids:
        return Search()
    for done, record in enumerate(all_rounds(selection.actor.within(source), selection.round_filter)):
        report(done)
        if record.status is Status.VOID:
            trail.add_unjudged(record.ref)
        else:
            trail.add(record)
    if selection.is_personal or selection.table:
        # Refs and balances are bound to have gaps in a part of the room, so there is nothing to ask.
        only = set(selection.player_ids.values()) if selection.is_personal else None
        found = search(trail, only=only)._replace(questions=[])
        # A player is not told who the robots are, and so cannot rule out that they are steered.
        return found._replace(saw_the_house=found.saw_the_house and selection.actor.sees_all_players)
    withdrawn = RoundState.objects.filter(selection.period(), source=source, status=Status.WITHDRAWN.value)
    for rows in (withdrawn, Refusal.objects.filter(source=source)):
        for ref in rows.values_list("ref", flat=True):
            trail.add_unjudged(ref)
    summaries = Import.objects.filter(source=source, withdrawn_at=None).values_list("summary", flat=True)
    unrecorded = (summary.get(key, 0) for summary in summaries if summary for key in ("skipped", "cancelled"))
    return search(trail, skipped=sum(unrecorded))
