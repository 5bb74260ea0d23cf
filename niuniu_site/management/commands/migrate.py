"""Migrates the database, all at once or not at all."""

from typing import Any

from django.core.management.commands import migrate

from niuniu_site.setting_up import all_or_nothing


class Command(migrate.Command):
    """Django's own commits each migration before it notes it as done, and our triggers come later still."""

    def handle(self, *args: Any, **options: Any) -> None:
        with all_or_nothing(options["database"]):
            super().handle(*args, **options)
