"""Configures the app, and installs its triggers and default rows after each migration."""

from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy

from rounds.ledger.wal import take_over_checkpoints


class RoundsConfig(AppConfig):
    name = "rounds"
    verbose_name = gettext_lazy("Records")

    def ready(self) -> None:
        post_migrate.connect(finish_migrating, sender=self)
        connection_created.connect(take_over_checkpoints)


def finish_migrating(**signal: Any) -> None:
    from rounds.ledger.derived import tell_awards_apart
    from rounds.models.guards import install_guards
    from rounds.sources.services import ensure_defaults

    # After a partial or backward migrate, the tables are not the ones that today's models describe.
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(
        [node for node in executor.loader.graph.leaf_nodes() if node[0] == "rounds"]
    ):
        install_guards(connection)
        ensure_defaults()
        if any(step.name.endswith("and_repayment") for step, _backwards in signal.get("plan") or ()):
            tell_awards_apart()
