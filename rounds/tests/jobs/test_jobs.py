"""What every job has: a limit of attempts, progress, cancelling and a result."""

import os
import signal
import time
from datetime import timedelta

import pytest
from django.core.files import locks

from rounds.jobs.running import MOST_ATTEMPTS, run_next
from rounds.jobs.tasks import task
from rounds.ledger.cores import on_every_core, spread
from rounds.models import Job


class Killed(BaseException):
    """Leaves a job as a kill would."""


@task(kept_for=timedelta(hours=1))
def trial(run, *, ending):
    run.progress("first", 0.25)
    if ending == "killed":
        raise Killed
    if ending == "broken":
        raise KeyError("secret")
    if ending == "cancelled":
        trial.cancel(ending=ending)
        run.progress("second", 0)
        pytest.fail("It went on.")
    return {"ended": ending}


@pytest.fixture(autouse=True)
def _queue(settings, tmp_path):
    settings.DATA_DIR, settings.RUN_JOBS_AT_ONCE = tmp_path, False


def test_a_job_runs_once_and_keeps_its_result(db):
    assert trial.ask(ending="well") == trial.ask(ending="well")
    assert [run_next(), run_next()] == [True, False]
    job = trial.ask(ending="well")
    assert (job.result, job.failure, job.progress) == ({"ended": "well"}, None, ("first", 25))


def test_a_job_that_kills_its_worker_lets_others_pass_and_is_given_up(db):
    trial.ask(ending="killed")
    trial.ask(ending="well")
    for attempt in range(MOST_ATTEMPTS):
        with pytest.raises(Killed):
            run_next()
        if attempt == 0:
            assert (run_next(), trial.find(ending="well").is_finished) == (True, True)
    assert [run_next(), run_next()] == [True, False]
    assert "again and again" in str(trial.find(ending="killed").failure)


def test_a_crash_is_logged_and_not_shown(db, caplog):
    trial.ask(ending="broken")
    run_next()
    assert ("secret" in caplog.text, "secret" in str(trial.find(ending="broken").failure)) == (True, False)


def test_cancelling_stops_a_job_and_leaves_nothing(db):
    job = trial.ask(ending="cancelled")
    assert (run_next(), Job.objects.count(), job.path.exists()) == (True, 0, False)


def test_a_job_goes_to_a_machine_with_its_store_and_to_one_worker(db, settings, tmp_path):
    job = trial.ask(ending="well")
    settings.DATA_DIR = tmp_path / "other"
    settings.DATA_DIR.mkdir()
    assert not run_next()
    settings.DATA_DIR = tmp_path / "sharing"
    settings.DATA_DIR.mkdir()
    (settings.DATA_DIR / "uploads").symlink_to(tmp_path / "uploads")
    job.path.mkdir()
    with (job.path / "lock").open("a") as held:
        locks.lock(held, locks.LOCK_EX)
        assert not run_next()
    assert run_next()
    settings.DATA_DIR = tmp_path
    assert trial.find(ending="well").progress == ("first", 25)


def test_a_helper_that_is_killed_does_not_hang_a_parent_that_handles_signals(transactional_db):
    def work(number):
        time.sleep(60 if number else 0.2)
        os.kill(os.getpid(), signal.SIGKILL)

    before, started = signal.signal(signal.SIGTERM, lambda *_: None), time.monotonic()
    try:
        with pytest.raises(OSError, match="was killed"), spread(work, 2, ahead=2) as each:
            list(each([0, 1]))
    finally:
        signal.signal(signal.SIGTERM, before)
    assert time.monotonic() < started + 60


@pytest.mark.parametrize("count", [0, 3, 20])
def test_work_on_every_core_comes_back_in_order_with_its_error(transactional_db, count):
    assert list(on_every_core(lambda number: -number, range(count))) == [-n for n in range(count)]
    with pytest.raises(ZeroDivisionError):
        list(on_every_core(lambda number: 1 / (number - count), range(count + 1)))
