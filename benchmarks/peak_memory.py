"""Runs a command, and writes its peak memory in bytes to the file that is named first.

A child's peak starts at its parent's, so the parent has to be a small process like this one.
"""

import resource
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    status = subprocess.call(sys.argv[2:])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    Path(sys.argv[1]).write_text(str(peak * (1 if sys.platform == "darwin" else 1024)))
    sys.exit(status)
