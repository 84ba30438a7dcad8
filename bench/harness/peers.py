"""The other engines: installs them into the cache on first use, and keeps their sessions."""

import shutil
import subprocess
import sys
from pathlib import Path

from harness import sessions
from harness.sessions import Session

OURS, FILE_FDW, DUCKDB, TABLE, CLICKHOUSE, POLARS = CONTENDERS = (
    "simd_fdw",
    "file_fdw",
    "duckdb",
    "table",
    "clickhouse",
    "polars",
)
SHELLS = Path(__file__).with_name("shells")


class Peers:
    """The peers that take part. Each has a session for each number of threads."""

    def __init__(self, cache: Path, chosen: list[str], duckdb: str | None) -> None:
        self.chosen = chosen  # All chosen contenders, also those inside PostgreSQL.
        self._folder = cache.resolve() / "peers"
        self._duckdb = duckdb
        self._sessions: dict[tuple[str, int], Session] = {}

    def close(self) -> None:
        for session in self._sessions.values():
            session.close()

    def session(self, name: str, threads: int) -> Session:
        """A session that has started, so that its start is not timed."""
        if (name, threads) not in self._sessions:
            self._sessions[name, threads] = self._new_session(name, threads)
        self._sessions[name, threads].run("SELECT 1")
        return self._sessions[name, threads]

    def versions(self) -> dict[str, str]:
        """Of the peers that have been used."""
        asking = {POLARS: "pl.select(pl.lit(pl.__version__))"}
        return {
            name: self.session(name, threads).run(asking.get(name, "SELECT version()"))[0][0]
            for name, threads in list(self._sessions)
        }

    def duckdb(self) -> str:
        return self._duckdb or str(self.conda("duckdb", "duckdb-cli") / "bin" / "duckdb")

    def conda(self, name: str, package: str) -> Path:
        """The folder of an environment that has a package of conda-forge."""
        folder = self._folder / name
        channel = ["--override-channels", "-c", "conda-forge"]
        return self._install(folder, ["micromamba", "create", "-qyp", folder, *channel, package])

    def _new_session(self, name: str, threads: int) -> Session:
        if name == DUCKDB:
            return sessions.duckdb(self.duckdb(), f"SET threads = {threads}")
        if name == POLARS:
            python = self.conda(POLARS, "polars") / "bin" / "python"
            command = [f"POLARS_MAX_THREADS={threads}", str(python), f"{SHELLS}/polars_shell.py"]
        else:
            folder = self._folder / CLICKHOUSE
            self._install(folder, ["npm", "install", "--prefix", folder, "chdb"])
            script = f"{SHELLS}/clickhouse_shell.js"
            # Its client for S3 would ask a metadata service for the region.
            environment = [f"NODE_PATH={folder}/node_modules", "AWS_EC2_METADATA_DISABLED=true"]
            command = [*environment, "node", script, str(threads)]
        return Session(["env", *command], ".print")

    @staticmethod
    def _install(folder: Path, command: list[str | Path]) -> Path:
        """A marker is written last, so that an interrupted installation is done again."""
        marker = folder / "installed"
        if not marker.exists():
            print(f"Installing {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run(command, stdout=sys.stderr, check=True)
            marker.touch()
        return folder
