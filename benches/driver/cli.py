"""Runs our side and the peers in turn, each measurement in a fresh process, and judges the medians."""

import argparse
import functools
import json
import shlex
import sys
import time
from dataclasses import replace
from fnmatch import fnmatch

from . import machine, report, sides
from .paths import RESULTS
from .rows import DEFAULT_ROWS, ROWS
from .verdict import Verdict

SMOKE_SIZE = 100


def parse_options():
    parser = argparse.ArgumentParser(prog="benches/run", description=__doc__)
    option = parser.add_argument
    option("rows", nargs="*", help="names of rows, or their beginnings, or patterns with *; by default all but the stores'")
    option("--skip", action="append", default=[], metavar="ROWS", help="leave these rows out")
    option("--rounds", type=int, help="rounds of each row, in place of its own 1 to 3")
    option("--ours", action="store_true", help="run our side alone, beside the saved peers; save nothing")
    option("--smoke", action="store_true", help="check with small sizes that the rows work; save nothing")
    instead = parser.add_mutually_exclusive_group().add_argument
    instead("--list", action="store_true", help="only list the rows, with the arguments of our side")
    instead("--build", action="store_true", help="only build what the rows need")
    instead("--show", action="store_true", help="only print the saved results")
    instead("--write", action="store_true", help="only put the saved results in docs/performance.md")
    options = parser.parse_args()
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for pattern in options.rows + options.skip:
        if not matching([pattern]):
            parser.error(f"no row matches `{pattern}`; --list shows them")
    return options


def matching(patterns):
    """A row's exact name means that row alone."""
    names = {row.name for row in ROWS}
    patterns = [pattern if pattern in names else f"{pattern}*" for pattern in patterns]
    return [row for row in ROWS if any(fnmatch(row.name, pattern) for pattern in patterns)]


def entries(row, options):
    chosen = row.entries()[:1] if options.ours and not row.baseline else row.entries()
    if options.smoke:
        return [(side, replace(work, size=min(work.size, SMOKE_SIZE))) for side, work in chosen]
    return chosen


@functools.cache
def measure_once(program, arguments, work, _round):
    """Rows that read different figures of one measurement share it."""
    return machine.with_noise(lambda: sides.measure(program, arguments, work))


def is_far_behind(side, row, result):
    first_round = {peer.label: result[peer.label][0][row.figure] for peer in row.peers}
    return first_round[side.label] > 2 * min(first_round.values())


def run_row(row, options):
    """Returns each side's rounds by label."""
    chosen = entries(row, options)
    result = {side.label: [] for side, _ in chosen}
    for n in range(options.rounds or (1 if options.smoke else row.rounds)):
        # Each round starts with another side, so that none always follows the same one.
        first = n % len(chosen)
        for side, work in chosen[first:] + chosen[:first]:
            if n == 0 or not (side.optional and is_far_behind(side, row, result)):
                result[side.label].append(measure_once(side.program, side.arguments, work, n))
    answers = {label: rounds[0].get("answer", 0) for label, rounds in result.items()}
    # A peer that skips a firing when the clocks change moves the median a little.
    if max(answers.values()) > 1.01 * min(answers.values()):
        raise sides.Failed(f"the sides' answers differ: {answers}")
    return result


def run(rows, options, saved):
    start, hardware, verdicts, failed = time.monotonic(), machine.describe(), [], []
    for row in rows:
        try:
            result = run_row(row, options)
        except sides.Failed as failure:
            print(f"{row.name}: FAILED: {failure}", file=sys.stderr)
            failed.append(row.name)
            saved.pop(row.name, None)
        else:
            earlier = saved.get(row.name, {}).get("sides", {}) if options.ours and not options.smoke else {}
            verdicts.append(Verdict(row, {**earlier, **result}))
            report.show(verdicts[-1])
            saved[row.name] = {"machine": hardware, "sides": result}
        if not (options.ours or options.smoke):
            lines = [f"{json.dumps(row.name)}: {json.dumps(saved[row.name])}" for row in ROWS if row.name in saved]
            RESULTS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"\n{report.tally(verdicts)} It took {time.monotonic() - start:.0f} s.")
    if missed := [verdict.row.name for verdict in verdicts if verdict.is_met is False]:
        print("missed:", *missed)
    return f"failed: {' '.join(failed)}" if failed else None


def main():
    """Returns what went wrong, if anything. A missed target is a result, not a failure."""
    options = parse_options()
    unnamed = ROWS if options.list or options.show else DEFAULT_ROWS
    rows = [row for row in matching(options.rows) or unnamed if row not in matching(options.skip)]
    saved = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
    if options.list:
        for row in rows:
            print(f"{row.name:<24}", shlex.join([row.ours.program, *row.ours.arguments, *row.work.arguments()]))
    elif (options.show or options.write) and not saved:
        return "there are no saved results; run some rows first"
    elif options.show:
        for row in rows:
            if row.name in saved:
                report.show(Verdict(row, saved[row.name]["sides"]))
    elif options.write:
        report.write(saved)
    else:
        for program in sorted({side.program for row in rows for side, _ in entries(row, options)}):
            print(f"building {program}", file=sys.stderr)
            sides.build(program)
        if not options.build:
            return run(rows, options, saved)
    return None
