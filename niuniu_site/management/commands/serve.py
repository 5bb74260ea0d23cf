import os
import socket
from argparse import ArgumentParser
from ipaddress import ip_address
from typing import Any

from django.conf import settings
from django.urls import get_resolver
from django.utils.translation import gettext as _

from niuniu_site import server
from niuniu_site.connections import THREADS
from niuniu_site.management.commands.migrate import all_or_nothing
from rounds.accounts.services import create_first_admin
from rules.management.base import ProductCommand, migrate

MOST_WORKERS = 64


class Command(ProductCommand):
    """A subclass replaces `prepare`, and adds to `add_arguments`."""

    help = "Migrate the database and serve the site. A first start makes an admin and prints its password."
    needs_database = False  # it migrates, where other commands refuse an older database

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="The address to listen on (127.0.0.1).")
        parser.add_argument("--port", type=int, default=8000, help="The port (8000); 0 takes any free one.")
        about = f"Processes, of {THREADS} threads each (one for each core, up to 4)."
        parser.add_argument("--workers", type=int, default=min(os.cpu_count() or 1, 4), help=about)

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        if not 1 <= workers <= MOST_WORKERS:
            self.stop(_("--workers is a number from 1 to %(most)s.") % {"most": MOST_WORKERS})
        host = host.strip("[]")
        # First, so that a start that cannot serve changes nothing.
        with self.listen(host, port) as listener:
            url = f"http://{self.allow_host(host, listener)}:{listener.getsockname()[1]}/"
            migrate()
            with all_or_nothing():
                self.prepare(url, **options)

            from niuniu_site.wsgi import application

            get_resolver().check()  # loads every view once, for all the workers to share
            self.say(_("Serving at %(url)s (Ctrl-C stops it)") % {"url": url})
            server.run(application, listener, workers)

    def prepare(self, url: str, **options: Any) -> None:
        """Runs on every start, once the database is migrated: says how to sign in, where that is news."""
        if admin := create_first_admin():
            name, password = admin
            self.say(_("Sign in at %(url)s. The password is shown only now.") % {"url": url})
            self.say("  " + _("Username: %(name)s") % {"name": name})
            self.say("  " + _("Password: %(password)s") % {"password": password})

    def say(self, line: str) -> None:
        # Under a service manager standard output is a pipe, which would keep the line until we exit.
        self.stdout.write(line)
        self.stdout.flush()

    def listen(self, host: str, port: int) -> socket.socket:
        if not 0 <= port <= 65535:
            self.stop(_("--port is a number from 0 to 65535."))
        try:
            return server.listen(host, port)
        except (OSError, UnicodeError) as error:
            cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
            self.stop(
                _("Cannot listen on %(host)s, port %(port)s: %(cause)s. Choose another --port or --host.")
                % {"host": host, "port": port, "cause": cause}
            )

    def allow_host(self, host: str, listener: socket.socket) -> str:
        """Answer to the address that was asked for. Gives it as a URL spells it."""
        name = f"[{host}]" if ":" in host else host
        if not ip_address(listener.getsockname()[0]).is_unspecified:
            settings.ALLOWED_HOSTS.append(name)
            return name
        settings.ALLOWED_HOSTS.append(name if settings.PUBLIC_HOSTS else "*")
        if not settings.PUBLIC_HOSTS:
            self.stderr.write(_("Answering to any host name. NIUNIU_HOSTS limits that to the ones it lists."))
        return "[::1]" if ":" in host else "127.0.0.1"
