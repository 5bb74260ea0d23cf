"""The site: settings, routes and the `niuniu` command."""

import atexit
import gc

# Loading Django, and each batch of rounds, makes many small objects with no cycles. At its usual pace the
# collector would walk them again and again, and once more at exit. This many take about 15 MB.
gc.set_threshold(100_000)
atexit.register(gc.freeze)
