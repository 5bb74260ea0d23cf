"""Withdraws rounds that were recorded by mistake."""

from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError
from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.bulk import BulkResult, withdraw_import, withdraw_rounds
from rounds.cases.commands import RoundsCommand
from rules.management.base import FOUND_PROBLEMS


class Command(RoundsCommand):
    help = (
        "Withdraw rounds that were recorded by mistake. They leave lists and reports, stay in the log, and "
        "their refs are free again. Exit 1 if some have a correction or a dispute, and so need an auditor."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        total = self.add_up(self.withdraw(options), options)
        summary = _("Withdrawn: %(done)s. Already withdrawn: %(already)s. Left alone: %(left)s.")
        summary %= {"done": total.done, "already": total.already, "left": len(total.skipped)}
        self.report(total, options, {"withdrawn": total.done, "already_withdrawn": total.already}, summary)
        if total.skipped:
            raise CommandError(_("Some rounds were not withdrawn."), returncode=FOUND_PROBLEMS)

    def withdraw(self, options: dict[str, Any]) -> Iterator[BulkResult]:
        actor, reason = Actor.of_command("withdraw_rounds"), options["reason"]
        if options["ref"]:
            yield withdraw_rounds(round_ids=self.named_rounds(options), reason=reason, actor=actor)
            return
        imported = self.named_import(options)
        after: int | None = 0
        while after is not None:
            result, after = withdraw_import(imported=imported, reason=reason, actor=actor, after=after)
            yield result
