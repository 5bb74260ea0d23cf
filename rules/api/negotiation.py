"""Chooses the format of the API's answers."""

from typing import Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request


class RouteDecides(DefaultContentNegotiation):
    """A route sets its own format, and errors are JSON whatever `Accept` says.

    The stock class would take `?format=` for itself, and answer an unknown one with a 404.
    """

    def select_renderer(
        self, request: Request, renderers: Any, format_suffix: Any = None
    ) -> tuple[BaseRenderer, str]:
        return renderers[0], renderers[0].media_type
