"""Runs a command, and writes to the file that is named first the peak memory of all its processes, in bytes.

A child's peak starts at its parent's, so the parent has to be a small process like this one.
"""

import re
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

# A sample walks every page of every process. More often, that would slow what is being timed.
SECONDS_BETWEEN_SAMPLES = 1


def memory_in_all(pid: int) -> int:
    """What a process and its descendants hold just now, with shared pages counted once. Only Linux tells."""
    with suppress(OSError):
        sizes = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.MULTILINE)
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
        return sum(map(int, sizes)) * 1024 + sum(memory_in_all(int(child)) for child in children.split())
    return 0


if __name__ == "__main__":
    command, peak = subprocess.Popen(sys.argv[2:]), 0
    while command.returncode is None:
        peak = max(peak, memory_in_all(command.pid))
        with suppress(subprocess.TimeoutExpired):
            command.wait(SECONDS_BETWEEN_SAMPLES)
    # The system knows the exact peak, but only that of the largest single process.
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
    Path(sys.argv[1]).write_text(str(max(peak, largest)))
    sys.exit(command.returncode)
