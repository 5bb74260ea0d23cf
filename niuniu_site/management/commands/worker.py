from argparse import SUPPRESS, ArgumentParser
from typing import Any

from niuniu_site.worker import WorkerKeeper, run_one_job
from rules.management.base import ProductCommand


class Command(ProductCommand):
    help = "Run the browser's imports. serve and demo do this themselves: it is for any other web server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--once", action="store_true", help=SUPPRESS)

    def handle(self, *args: Any, once: bool, **options: Any) -> None:
        if once:
            run_one_job()
        else:
            WorkerKeeper().run_forever()
