from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.cases.bulk import BulkResult
from rounds.cases.commands import RoundsCommand
from rounds.cases.services import withdraw_rounds
from rounds.models import Import


class Command(RoundsCommand):
    help = (
        "Withdraw rounds that were recorded by mistake. They leave lists and reports, stay in the log, and "
        "their refs are free again. Exit 1 if some have a correction or a dispute, and so need an auditor."
    )

    def handle(self, *args: Any, **options: Any) -> None:
        actor, reason = Actor.of_command("withdraw_rounds"), options["reason"]

        def work(ids: list[int], imported: Import | None) -> BulkResult:
            return withdraw_rounds(round_ids=ids, reason=reason, actor=actor, imported=imported)

        total = self.work_through(options, work, live=False)
        summary = _("Withdrawn: %(done)s. Already withdrawn: %(already)s. Left alone: %(left)s.")
        if total.kept:
            summary += " " + _("Kept, because another import holds them too: %(kept)s.")
        counts = {"withdrawn": total.done, "already_withdrawn": total.already, "kept": total.kept}
        self.report(total, options, counts, summary, _("Some rounds were not withdrawn."))
