from argparse import SUPPRESS, ArgumentParser
from typing import Any

from niuniu_site.worker import WorkerKeeper, run_one_job
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Run long jobs, such as the browser's imports. serve and demo do this themselves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--once", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, once: bool, **options: Any) -> None:
        if once:
            run_one_job()
        else:
            WorkerKeeper().run_forever()
