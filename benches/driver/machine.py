"""What a result was measured on, and whether anything else was running."""

import os
import re
import subprocess
import time
from pathlib import Path


def describe():
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    rust = subprocess.run(["rustc", "--version"], capture_output=True, text=True, check=True).stdout.split()[1]
    kernel = re.match(r"\d+\.\d+", os.uname().release)[0]
    name = processor[1] if processor else os.uname().machine
    return f"{len(os.sched_getaffinity(0))} cores of {name}, {memory:.0f} GiB, Linux {kernel}, Rust {rust}"


def _time_of_others():
    """CPU seconds that went neither to this process nor to its children, the hypervisor's included."""
    user, nice, system, _idle, _disk, _irq, _soft_irq, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + stolen) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def with_noise(measure):
    """Adds two figures to those of `measure()`: its seconds, and the CPU seconds of all else meanwhile."""
    start, others = time.monotonic(), _time_of_others()
    figures = measure()
    return {**figures, "seconds": round(time.monotonic() - start, 2), "noise": round(_time_of_others() - others, 2)}
