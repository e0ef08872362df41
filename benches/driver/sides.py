"""The programs that take measurements: how to build each, and how to run it."""

import functools
import os
import subprocess
import sys
from dataclasses import dataclass

from .paths import BENCHES, TARGET

JARS = "spring3-context spring3-core spring3-beans commons-logging quartz2 slf4j-api slf4j-nop"
JAR_FOLDER = os.environ.get("JAR_FOLDER", "/usr/share/java")
CLASS_PATH = ":".join([str(TARGET / "java"), *(f"{JAR_FOLDER}/{jar}.jar" for jar in JARS.split())])
# The throughput collector, with room to spare and no page faults left to take.
JVM = ["java", "-XX:+UseParallelGC", "-Xms1g", "-Xmn600m", "-Xmx6g", "-XX:+AlwaysPreTouch"]
TIME_LIMIT = 180


@dataclass(frozen=True)
class Side:
    """One way to do a row's work."""

    label: str
    program: str
    arguments: tuple[str, ...] = ()
    # It is slow to measure, so it gets no more rounds once another peer has done twice as well.
    optional: bool = False


OURS = Side("ours", "ours")
METRICS = Side("ours", "observed", ("metrics",))
TRACING = Side("ours", "observed", ("tracing",))
ADMIN = Side("ours", "observed", ("admin",))
OUR_BUILD = Side("ours", "builds", ("ours",))

SPAWN = Side("tokio spawn", "peers", ("from-main",))
SPAWN_ON_WORKER = Side("tokio spawn from a worker", "peers", ("from-worker",))
BLOCKING = Side("spawn_blocking", "peers", ("from-main",))
BLOCKING_FEW = Side("spawn_blocking, a thread a core", "peers", ("few-blocking-threads",))
LOOPS = Side("tokio", "peers", ("from-main",))
LOOPS_ON_WORKER = Side("tokio from a worker", "peers", ("from-worker",))
CRON_SCHEDULER = Side("tokio-cron-scheduler", "peers", ("tokio-cron-scheduler",), optional=True)
CRON_SCHEDULER_BUILD = Side("tokio-cron-scheduler", "builds", ("tokio-cron-scheduler",))
CRON = Side("cron", "peers", ("cron",))
CRONER_CHRONO = Side("croner on chrono", "peers", ("croner-chrono",))
CRONER_JIFF = Side("croner on jiff", "peers", ("croner-jiff",))
JDK = Side("JDK", "java", ("jdk",))
JDK_8 = Side("JDK, 8 threads", "java", ("jdk-8",))
SPRING = Side("Spring", "java", ("spring",), optional=True)
QUARTZ = Side("Quartz", "java", ("quartz",), optional=True)


class Failed(Exception):
    """A measurement gave no figures."""


@functools.cache
def build(program):
    """Builds a program, and returns the command that runs it."""
    if program == "stores":
        build("cluster")
    if program in ("builds", "stores"):
        return [sys.executable, "-B", "-m", f"driver.{program}"]
    if program == "java":
        sources = sorted((BENCHES / "java").glob("*.java"))
        subprocess.run(["javac", "-cp", CLASS_PATH, "-d", TARGET / "java", *sources], check=True)
        return [*JVM, "-cp", CLASS_PATH, "Peers"]
    cargo = ["cargo", "build", "--release", "--quiet", "--target-dir", TARGET, "--bin", program]
    subprocess.run([*cargo, "--no-default-features", "--features", program], cwd=BENCHES, check=True)
    return [str(TARGET / "release" / program)]


def measure(program, arguments, work):
    """Runs one measurement in a fresh process, and returns its figures by name."""
    arguments = [*arguments, *work.arguments()]
    name, command = " ".join([program, *arguments]), [*build(program), *arguments]
    try:
        done = subprocess.run(command, cwd=BENCHES, capture_output=True, text=True, timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        raise Failed(f"`{name}` did not end within {TIME_LIMIT} s") from None
    if done.returncode != 0:
        raise Failed(f"`{name}` ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    return {figure: float(value) for figure, value in map(str.split, done.stdout.splitlines())}
