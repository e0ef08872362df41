"""What is measured, against whom, and to what target."""

from dataclasses import dataclass, replace

from . import sides as s
from .sides import Side


@dataclass(frozen=True)
class Work:
    """The arguments of one measurement."""

    measure: str
    size: int
    kind: str = ""

    def arguments(self):
        return [self.measure, str(self.size), *([self.kind] if self.kind else [])]


@dataclass(frozen=True)
class Row:
    """One line of the table. In every figure, less is better."""

    name: str
    title: str
    work: Work
    peers: tuple[Side, ...] = ()
    figure: str = "ns"
    ours: Side = s.OURS
    # Our own side under other conditions, to compare with in place of peers.
    baseline: tuple[Side, Work] | None = None
    # The targets: how many times better than the best peer, the most that the figure may be,
    # and how many times the baseline it may be.
    lead: float | None = None
    ceiling: float | None = None
    slack: float | None = None
    rounds: int = 3

    def entries(self):
        """Every side with its work, ours first."""
        others = [self.baseline] if self.baseline else [(peer, self.work) for peer in self.peers]
        return [(self.ours, self.work), *others]


TASKS = 300_000
MILLION = 1_000_000
POOLS = (replace(s.BLOCKING, optional=True), s.BLOCKING_FEW, s.JDK, replace(s.JDK_8, optional=True))
SPAWNS = (s.SPAWN, s.SPAWN_ON_WORKER)
TIMERS = (s.LOOPS, s.JDK, s.SPRING, s.QUARTZ)
RATE_HOLDERS = (s.LOOPS_ON_WORKER, *TIMERS)
CRON_HOLDERS = (s.LOOPS, s.LOOPS_ON_WORKER, s.SPRING, s.QUARTZ, s.CRON_SCHEDULER)
CRONERS = (s.CRONER_CHRONO, s.CRONER_JIFF)
TICKER = Work("ticker", 400)


def tasks(name, title, measure, kind, peers, lead):
    return Row(name, title, Work(measure, TASKS, kind), peers, lead=lead)


def crowd(name, title, size, kind, peers):
    return Row(name, f"lateness, {title}, p99", Work("crowd", size, kind), peers, "p99", lead=2)


def memory(name, size, kind, peers):
    title = f"memory per idle job, {size:,} {'fixed-rate' if kind == 'rate' else kind} jobs"
    return Row(name, title, Work("add", size, kind), peers, "bytes", ceiling=225)


def next_firing(name, zone, expression, peers=(s.CRON, *CRONERS)):
    work = Work("next", 4096, f"{zone} {expression}")
    return Row(f"next-{name}", f"next firing of `{expression}` in {zone}", work, peers, lead=2)


def wake_ups(name, title, size, peers):
    work = Work("wake-ups", size, "cron")
    return Row(name, f"idle wake-ups a second, {title}", work, peers, "wake-ups", ceiling=1, rounds=1)


def beside(kind, neighbour, figure):
    title, alone = f"lateness beside {neighbour}, {figure}", (replace(s.OURS, label="alone"), TICKER)
    return Row(f"isolation-{kind}", title, replace(TICKER, kind=kind), figure=figure, baseline=alone, slack=2)


def growth(name, title, measure, kind, small, large, ours=s.OURS, slack=4):
    """The cost for each item may grow a little, as the data outgrows the caches."""
    baseline = (replace(ours, label=f"at {small:,}"), Work(measure, small, kind))
    title, work = title.format(f"{large:,}"), Work(measure, large, kind)
    return Row(f"wide-{name}", title, work, ours=ours, baseline=baseline, slack=slack, rounds=1)


def among_a_million(name, title):
    return growth(name, title, name, "", 10_000, MILLION)


def admin(name, path):
    """A request may read every job, so it may cost as much more as there are more jobs."""
    title = f"admin `GET {path}`, {{}} jobs"
    return growth(f"admin-{name}", title, "get", path, 1000, 100_000, s.ADMIN, slack=4 * 100)


def observed(name, title, ours):
    off, work = replace(s.OURS, label="off"), Work("forget", TASKS, "fn")
    firings = Work("crowd", 10_000, "async")
    return [
        Row(f"wide-{name}-task", f"`fn` task, {title}", work, ours=ours, baseline=(off, work), rounds=1),
        Row(f"wide-{name}-firing", f"CPU per firing, {title}", firings, (), "cpu", ours, (off, firings), rounds=1),
    ]


def on_store(name, title):
    ours = Side("ours", "stores", (name,))
    one, burst = f"lateness on {title}, 1 job, p50", f"10,000 jobs due together on {title}, until the last starts"
    return [
        Row(f"store-{name}-1", one, Work("one_job", 1), ours=ours, rounds=1),
        Row(f"store-{name}-10k", burst, Work("burst", 10_000), ours=ours, rounds=1),
    ]


SECTIONS = {
    "Tasks": [
        tasks("fn-forget", "`fn` task, fire and forget", "forget", "fn", POOLS, 2),
        tasks("fn-batches", "`fn` task, awaited in batches", "batches", "fn", POOLS, 2),
        tasks("ready-forget", "async task, ready at once, fire and forget", "forget", "ready", SPAWNS, 2),
        tasks("ready-batches", "async task, ready at once, in batches", "batches", "ready", SPAWNS, 2),
        tasks("suspends-forget", "async task that suspends, fire and forget", "forget", "suspends", SPAWNS, 1),
        tasks("suspends-batches", "async task that suspends, in batches", "batches", "suspends", SPAWNS, 1),
        Row("trip-fn", "round trip from idle, `fn`", Work("round-trip", 400, "fn"), (s.BLOCKING, s.JDK), lead=1),
        Row("trip-async", "round trip from idle, async", Work("round-trip", 400, "ready"), (s.SPAWN,), lead=1),
    ],
    "Jobs": [
        crowd("late-1k", "1,000 cron jobs", 1000, "async", (*TIMERS, s.CRON_SCHEDULER)),
        crowd("late-100k", "100,000 cron jobs", 100_000, "async", (s.LOOPS, s.JDK, s.SPRING)),
        Row("late-1", "lateness, 1 job, p50", TICKER, TIMERS, "p50", lead=2),
        Row("add-rate", "adding a fixed-rate job, of 100,000", Work("add", 100_000, "rate"), RATE_HOLDERS, lead=2),
        Row("add-cron", "adding a cron job, of 100,000", Work("add", 100_000, "cron"), CRON_HOLDERS, lead=2),
        memory("memory-rate", 100_000, "rate", RATE_HOLDERS),
        memory("memory-cron", 100_000, "cron", CRON_HOLDERS),
        replace(memory("memory-rate-1m", MILLION, "rate", (s.LOOPS, s.JDK)), rounds=1),
        replace(memory("memory-cron-1m", MILLION, "cron", (s.LOOPS,)), rounds=1),
        wake_ups("idle-1", "1 job", 1, (s.LOOPS, s.CRON_SCHEDULER)),
        wake_ups("idle-1m", "1,000,000 jobs", MILLION, (s.LOOPS,)),
    ],
    "Isolation": [
        beside("blocked", "a blocked pool", "p99"),
        beside("flooded", "a million queued tasks", "p99"),
        beside("spinning", "8 low-priority spinning threads", "p50"),
    ],
    "Cron": [
        next_firing("seconds", "UTC", "*/5 * * * * *"),
        next_firing("weekdays", "Europe/Warsaw", "0 0 12 * * MON-FRI", (s.CRON, *CRONERS, s.SPRING, s.QUARTZ)),
        next_firing("office", "America/New_York", "0 */15 9-17 * * MON-FRI"),
        next_firing("nightly", "Australia/Sydney", "0 30 2 * * *"),
        next_firing("lists", "Asia/Kolkata", "7,37 11,41 3,15 1,15 * *"),
        next_firing("yearly", "America/Sao_Paulo", "0 0 0 1 JAN *"),
        next_firing("last-day", "Europe/London", "0 0 18 L * *", CRONERS),
        next_firing("third-friday", "America/Chicago", "0 0 9 * * FRI#3", CRONERS),
    ],
    "Build": [
        Row("build-quickstart", "clean debug build of quickstart", Work("quickstart", 1),
            (s.CRON_SCHEDULER_BUILD,), ours=s.OUR_BUILD, lead=1, rounds=2),
    ],
    "Other work, for each item": [
        replace(tasks("wide-text", "`fn` task that hashes a `String`", "forget", "text", POOLS[1:3], None), rounds=1),
        replace(tasks("wide-producers", "`fn` task, from 4 threads", "producers", "fn", POOLS[1:3], None), rounds=1),
        Row("wide-naps", "async task that sleeps, 100,000 at once", Work("forget", 100_000, "naps"), SPAWNS, rounds=1),
        Row("wide-late-fn", "lateness, 100,000 `fn` cron jobs, p99", Work("crowd", 100_000, "fn"), (), "p99", rounds=1),
        Row("wide-own-cron", "memory per idle job, each with its own expression",
            Work("add", 28_800, "own-cron"), (), "bytes", rounds=1),
        *observed("metrics", "metrics on", s.METRICS),
        *observed("tracing", "a `tracing` subscriber on", s.TRACING),
    ],
    "Growth, for each item": [
        growth("queue", "`fn` task, fire and forget, of {}", "forget", "fn", 10_000, MILLION),
        growth("producers-growth", "`fn` task, from 4 threads, of {}", "producers", "fn", 10_000, MILLION),
        growth("retry", "task that fails once and is retried, of {}", "forget", "retry", 5000, 100_000),
        growth("timeout", "task that ends within its timeout, of {}", "forget", "timeout", 5000, 300_000),
        growth("expire", "task that times out, of {}", "expire", "", 5000, 100_000),
        growth("nested-fn", "`fn` task that waits for a child, of {}", "batches", "nested", 1000, 20_000),
        growth("nested-tree", "async task that awaits two children, of {}", "tree", "", 1000, 20_000),
        growth("add", "adding a cron job with its own expression, of {}", "add", "own-cron", 1000, 28_800),
        among_a_million("cancel", "find and cancel a job, among {}"),
        among_a_million("reschedule", "find and reschedule a job, among {}"),
        among_a_million("pause", "find, pause and resume a job, among {}"),
        among_a_million("run-now", "find a job and run it now, among {}"),
        among_a_million("snapshot", "snapshot, for each of {} jobs"),
        among_a_million("shutdown", "shutdown, for each of {} jobs"),
        growth("reload-jobs", "reload, beside {} jobs", "reload", "jobs", 1000, MILLION),
        growth("reload-pools", "reload, for each of {} changed pools", "reload", "pools", 50, 5000),
        growth("virtual-firings", "virtual time, for each of {} firings of a job", "virtual-time", "firings", 1000, 30_000),
        growth("virtual-jobs", "virtual time, for each firing of {} jobs", "virtual-time", "jobs", 1000, 100_000),
        admin("jobs", "/api/jobs"),
        admin("search", "/api/jobs?search=77"),
        admin("summary", "/api/summary"),
        admin("health", "/health"),
        growth("build", "debug build, for each of {} annotated functions", "annotated", "", 50, 500, s.OUR_BUILD),
    ],
    "Stores, with three replicas": [
        *on_store("postgres", "PostgreSQL"),
        *on_store("mysql", "MariaDB"),
        *on_store("redis", "Redis"),
        *on_store("sqlite", "SQLite"),
    ],
}

ROWS = [row for rows in SECTIONS.values() for row in rows]
# The stores need servers and minutes of waiting, so their rows run only when they are named.
DEFAULT_ROWS = [row for row in ROWS if row.ours.program != "stores"]
