"""Constants that became settings, or that today's code no longer names."""

from django.conf import settings

DECISIONS_AT_ONCE = settings.DECISIONS_AT_ONCE
LARGEST_UNPACKED = settings.LARGEST_UNPACKED_UPLOAD
LARGEST_UPLOAD = settings.LARGEST_UPLOAD
PAGE_SIZE = settings.PAGE_SIZE
REFUSALS_AT_ONCE = settings.REFUSALS_AT_ONCE

ACCEPT = "accept"
ENVELOPE = 10_000
NAMES_AT_ONCE = 10_000
SECONDS_A_REQUEST = 1.0
SIZE = {"type": "integer", "minimum": 0}
UNEXPLAINED_SHOWN = 30
VIEW_PARAMETERS = ("source", "list", "ordering", "cursor", "role")
