"""Lasting processes of psql and the peers, so that all are timed without their start-up."""

import contextlib
import csv
import subprocess
import threading
import time
from collections.abc import Iterator

Answer = list[list[str]]
END = "-- end of answer --"


class Failure(Exception):
    """A contender could not do its work."""


class GivenUp(Failure):
    """A contender ran out of time."""


class Session:
    """A shell that prints csv. It exits on an error, and is started afresh on the next use."""

    def __init__(self, command: list[str], echo: str) -> None:
        self._command = command
        self._echo = echo
        self._process: subprocess.Popen[str] | None = None

    def _start(self) -> "subprocess.Popen[str]":
        try:
            return subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise Failure(str(error)) from error

    def send(self, sql: str) -> None:
        self._process = self._process or self._start()
        assert self._process.stdin
        with contextlib.suppress(BrokenPipeError):  # receive() reports why it went
            self._process.stdin.write(f"{sql};\n{self._echo} '{END}'\n")
            self._process.stdin.flush()

    def receive(self) -> Answer:
        assert self._process and self._process.stdout
        lines: list[str] = []
        for line in self._process.stdout:
            if line.rstrip() == END:
                return list(csv.reader(lines))
            lines.append(line)
        self.close()
        message = "".join(lines).strip() or f"{self._command[0]} ended without a word"
        raise GivenUp(message) if "due to statement timeout" in message else Failure(message)

    @contextlib.contextmanager
    def limit(self, seconds: float) -> Iterator[None]:
        """Ends the process, and raises GivenUp, if the block takes longer."""
        self._process = self._process or self._start()
        deadline = time.monotonic() + seconds
        timer = threading.Timer(seconds, self._process.kill)
        timer.start()
        try:
            yield
        except Failure as failure:
            if time.monotonic() < deadline:
                raise
            raise GivenUp(f"given up after {seconds} s") from failure
        finally:
            timer.cancel()

    def run(self, sql: str) -> Answer:
        self.send(sql)
        return self.receive()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()
            self._process = None


def psql() -> Session:
    database = "client_encoding=UTF8 options='-c client_min_messages=error'"
    return Session(["psql", "-Xqt", "--csv", "-v", "ON_ERROR_STOP=1", database], r"\echo")


def shell() -> Session:
    return Session(["sh", "-e"], "echo")


def duckdb(program: str, setup: str = "") -> Session:
    flags = ["-init", "/dev/null", "-batch", "-bail", "-csv", "-noheader"]
    setup = f"SET autoinstall_known_extensions = false; {setup}"
    return Session([program, *flags, "-nullvalue", "", "-cmd", setup], ".print")
