from argparse import ArgumentParser
from typing import Any

from django.utils.translation import gettext as _

from rounds.actor import Actor
from rounds.audit.services import audit_source, rebuild_derived
from rounds.management.progress import entries_done, progress_line
from rounds.models import Source
from rounds.models.sources import DEFAULT_SOURCE
from rounds.sources.queries import find_source
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Make statuses, queues and totals again from the facts. Writes are refused until it is done."

    def add_arguments(self, parser: ArgumentParser) -> None:
        which = parser.add_mutually_exclusive_group()
        which.add_argument("--source", default=DEFAULT_SOURCE)
        which.add_argument("--all", action="store_true", help="rebuild every source")
        parser.add_argument("--force", action="store_true", help="do not audit the facts first")

    def handle(self, *args: Any, **options: Any) -> None:
        for source in Source.objects.all() if options["all"] else [find_source(options["source"])]:
            with progress_line(self.stderr) as show:
                progress = entries_done(show, source.name)
                if not options["force"] and not audit_source(source, progress=progress).facts_hold:
                    message = _(
                        "The facts of %(source)s fail the audit, and a rebuild would carry the damage into "
                        "lists and reports. Run the audit command; --force rebuilds all the same."
                    )
                    self.stop(message % {"source": source})
                count = rebuild_derived(source=source, actor=Actor.of_command("rebuild"), progress=progress)
            self.stdout.write(
                _("%(source)s: rebuilt from the facts; rounds %(rounds)s.")
                % {"source": source, "rounds": f"{count:,}"}
            )
