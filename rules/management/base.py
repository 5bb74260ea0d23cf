"""What all our commands share: exit 0 fine, 1 problems found, 2 could not run, and never a traceback."""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import Any, NoReturn

from django.conf import settings
from django.core.files import locks
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, InterfaceError, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils.translation import gettext as _

from rules import RulesError

FOUND_PROBLEMS = 1
COULD_NOT_RUN = 2
INCOMPLETE = 3


class ProductCommand(BaseCommand):
    requires_system_checks: list[str] = []
    needs_database = True
    # Whether a reader such as `head` may stop it early. Elsewhere, exit 0 would pass for a verdict.
    may_be_cut_short = False

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            # With that flag Django leaves the error to us. Its own words would start with the class's name.
            super().run_from_argv([*argv[:2], "--traceback", *argv[2:]])
        except CommandError as error:
            if "--traceback" in argv:
                traceback.print_exc()
            self.stderr.write(str(error))
            sys.exit(error.returncode)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            if self.needs_database:
                prepare_database()
            return super().execute(*args, **options)
        except RulesError as error:
            self.stop(str(error))
        except (DatabaseError, InterfaceError) as error:
            self.stop(_("The database failed: %(cause)s") % {"cause": str(error).strip()})
        except BrokenPipeError:
            # The reader, such as `head`, has enough. Python would complain again when it flushes.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not self.may_be_cut_short:
                sys.exit(COULD_NOT_RUN)
            return None
        except OSError as error:
            self.stop(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        except KeyboardInterrupt:
            self.stop(_("Interrupted."))
        except MemoryError:
            self.stop(_("There is not enough memory to finish."))
        except CommandError:
            raise
        except Exception as error:
            # Python would exit 1, which scripts take for a verdict.
            cause = "".join(traceback.format_exception_only(error)).strip()
            message = _("The command failed by a fault of ours: %(cause)s. --traceback shows where.")
            raise CommandError(message % {"cause": cause}, returncode=COULD_NOT_RUN) from error

    def stop(self, message: str) -> NoReturn:
        raise CommandError(message, returncode=COULD_NOT_RUN)

    def fail(self, message: str, code: int = FOUND_PROBLEMS) -> NoReturn:
        """It ran, and what it found is no all-clear."""
        raise CommandError(message, returncode=code)

    def print_json(self, document: object) -> None:
        self.stdout.write(json.dumps(document, ensure_ascii=False, indent=2))


def has_database() -> bool:
    """Whether there is one to open. Connecting to SQLite would create its file."""
    is_unopened_file = connection.vendor == "sqlite" and connection.connection is None
    return not is_unopened_file or Path(connection.settings_dict["NAME"]).exists()


def prepare_database() -> None:
    """Set up a new database. One that holds records is only ever upgraded on purpose."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    # Sessions migrate last, so a first set-up that was cut short lacks them.
    if ("sessions", "0001_initial") in executor.loader.applied_migrations:
        message = _("The database is from an older version. Back it up, then run the migrate command.")
        raise CommandError(message, returncode=COULD_NOT_RUN)
    migrate()


def migrate() -> None:
    # Two first commands at once would both try to create the tables.
    with (settings.DATA_DIR / "migrate.lock").open("w") as lock:
        locks.lock(lock, locks.LOCK_EX)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
