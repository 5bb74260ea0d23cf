"""Release 1.0's name for `rules.api.serializers`."""

from rules.api.serializers import *  # noqa: F403
