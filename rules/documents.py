"""Release 1.0's name for `rules.serializers`."""

from rules.serializers import *  # noqa: F403
