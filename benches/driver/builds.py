"""Times builds, as a program of the same kind as the others: `<side> <measure> <size>`."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from .paths import BENCHES, LIBRARY, TARGET

DEPENDENCIES = {
    "ours": f"scheduling-framework = {{ path = '{LIBRARY}' }}",
    "tokio-cron-scheduler": """
        chrono-tz = "0.10"
        tokio = { version = "1", features = ["rt-multi-thread", "time"] }
        tokio-cron-scheduler = "0.15"
    """,
}
QUICKSTARTS = {
    "ours": LIBRARY / "examples" / "quickstart.rs",
    "tokio-cron-scheduler": BENCHES / "builds" / "tokio_cron_scheduler.rs",
}
ANNOTATED = [
    '#[scheduled(cron = "0 {minute} 3 * * MON-FRI", zone = "Europe/Warsaw")] fn f{n}() {{ println!("{n}"); }}',
    '#[scheduled(fixed_rate = "{n}s", initial_delay = "1h", retries = 2)]'
    " async fn f{n}(run: JobContext) -> Result<(), BoxError> {{ run.name().parse::<u8>()?; Ok(()) }}",
    "#[async_task] fn f{n}(id: u64) -> u64 {{ id + {n} }}",
    '#[async_task(pool = "mail", timeout = "5s")] async fn f{n}(id: u64) -> String {{ format!("{n} {{id}}") }}',
]


def new_crate(folder, side):
    package = '[package]\nname = "app"\nedition = "2024"\n[[bin]]\nname = "app"\npath = "main.rs"\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\n{DEPENDENCIES[side]}\n")
    (folder / "main.rs").touch()
    shutil.copy(BENCHES / "Cargo.lock", folder)
    subprocess.run(["cargo", "fetch", "--quiet"], cwd=folder, check=True)


def time_build(folder, source, target, **settings):
    """In nanoseconds, with no compiler cache."""
    (folder / "main.rs").write_text(source)
    command = ["cargo", "build", "--quiet", "--offline", "--target-dir", target]
    start = time.perf_counter_ns()
    subprocess.run(command, cwd=folder, env={**os.environ, "RUSTC_WRAPPER": "", **settings}, check=True)
    return time.perf_counter_ns() - start


def annotated(size):
    """A program that has `size` annotated functions, half of them jobs, and uses them all."""
    functions = [ANNOTATED[n % 4].format(n=n, minute=n % 60) for n in range(size)]
    calls = [f"f{n}(1).wait()?;" for n in range(size) if n % 4 >= 2]
    check = f"assert_eq!(app.snapshot().jobs.len(), {size - len(calls)});"
    main = ["fn main() -> Result<(), BoxError> {", "let app = runtime::start()?;", check, *calls, "Ok(()) }"]
    return "\n".join(["use scheduling::*;", *functions, *main])


def time_each_function(folder, size):
    """What the functions add to the build of a crate whose dependencies are built."""
    target = TARGET / "annotated"
    _, empty, full = (time_build(folder, annotated(n), target, CARGO_INCREMENTAL="0") for n in (0, 0, size))
    subprocess.run([target / "debug" / "app"], cwd=folder, stdout=subprocess.DEVNULL, check=True)
    return (full - empty) / size


def main(side, measure, size):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        new_crate(folder, side)
        if measure == "quickstart":
            print("ns", time_build(folder, QUICKSTARTS[side].read_text(), folder / "target", CARGO_INCREMENTAL="0"))
        else:
            print("ns", time_each_function(folder, int(size)))


if __name__ == "__main__":
    main(*sys.argv[1:])
