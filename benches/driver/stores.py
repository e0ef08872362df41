"""Runs the `cluster` program against throwaway servers, like the others: `<store> <measure> <size>`."""

import subprocess
import sys
from statistics import median

from .paths import LIBRARY, TARGET

# The figures that make up each measure's, in milliseconds.
ENDINGS = {"one_job": ".p50_ms", "burst": "_all_ms"}


def main(store, measure, _size):
    command = [LIBRARY / "scripts" / "test-servers", TARGET / "release" / "cluster", store, measure]
    lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
    figures = (line.partition(" ") for line in lines)
    print("ns", 1e6 * median(float(value) for name, _, value in figures if name.endswith(ENDINGS[measure])))


if __name__ == "__main__":
    main(*sys.argv[1:])
