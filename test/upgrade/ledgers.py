"""A ledger that 1.1 left in mid-rotation goes on with no record lost or doubled.

The records of each log are the numbers from 1. tables.sql has the history up to 1.1's last call,
and the commands here are what happens to the log's folder before each call after that.
"""

import subprocess

from harness import Server, Tap, literal
from releases import DATA, Recording, lay_out

SHIFT = "mv app.log.2.gz app.log.3.gz; gzip < app.log.1 > app.log.2.gz; mv app.log app.log.1"
KEEP_TWO = "mv app.log.1 app.log.2; mv app.log app.log.1; : > app.log"
COPY = "mv app.log.1 app.log.2; cp app.log app.log.1; echo n,item > app.log"

# For each target, the commands, each with the last record that has been written by then.
HISTORIES = {
    "busy": [(f"echo 0 >> app.log; {SHIFT}; echo 11 > app.log", 11), (f"{SHIFT}; : > app.log", 11)],
    "quiet": [(KEEP_TWO, 2), (f"echo 3 >> app.log; {KEEP_TWO}", 3), (KEEP_TWO, 3)],
    "copied": [(f"echo 5,e >> app.log; {COPY}; echo 6,f >> app.log", 6), (COPY, 6)],
}
LAST_LOADED = {"busy": 9, "quiet": 2, "copied": 4}

# This role may load, and may not alter a ledger.
AS_LOADER = """
CREATE ROLE regress_loader;
GRANT USAGE ON SCHEMA loads TO regress_loader;
GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA loads TO regress_loader;
SET LOCAL ROLE regress_loader
"""


def keep_in_place(server: Server, target: str) -> None:
    """Tells the ledger the files' inodes and times, as if they were those that 1.1 had seen."""
    for path in (DATA / "out" / target).iterdir():
        status = path.stat()
        server.run(
            f"UPDATE loads.{target}_loads SET inode = {status.st_ino},"
            f" mtime_ns = {status.st_mtime_ns}, ctime_ns = {status.st_ctime_ns}"
            f" WHERE filename = {literal(path)} AND state <> 'replaced'"
        )


def fault_of(server: Server, target: str, history: list[tuple[str, int]]) -> str:
    for command, last in history:
        subprocess.run(["sh", "-ec", command], cwd=DATA / "out" / target, check=True)
        outcome = server.attempt(f"SELECT simd_fdw_load('loads.{target}_log', 'loads.{target}')")
        got = outcome.message or [
            n for (n,) in server.run(f"SELECT n FROM loads.{target} ORDER BY n")
        ]
        if got != list(range(1, last + 1)):
            return f"after {command}: {got}"
    return ""


def check(tap: Tap, recording: Recording, server: Server, when: str) -> None:
    """The files are those that 1.1 saw, or copies; the first call precedes a rotation, or not."""
    faults = []
    for in_place, calls_first in ((True, False), (True, True), (False, False), (False, True)):
        lay_out(recording.load("files.json"))
        for target, history in HISTORIES.items():
            server.run("BEGIN")
            if in_place:
                keep_in_place(server, target)
            if in_place != calls_first:
                server.run(AS_LOADER)
            first = [("true", LAST_LOADED[target])] if calls_first else []
            if fault := fault_of(server, target, first + history):
                faults.append(f"{target}, {in_place=}, {calls_first=}, {fault}")
            server.run("ROLLBACK")
    tap.check(not faults, f"{recording.name}: each record is loaded once {when}", "\n".join(faults))
