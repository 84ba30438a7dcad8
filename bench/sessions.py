"""Lasting psql and DuckDB processes, so that both are timed alike and without their start-up."""

import contextlib
import csv
import subprocess

Answer = list[list[str]]
END = "-- end of answer --"


class Failure(Exception):
    """A contender could not do its work."""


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
        raise Failure("".join(lines).strip() or f"{self._command[0]} ended without a word")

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


def duckdb(program: str) -> Session:
    flags = ["-init", "/dev/null", "-batch", "-bail", "-csv", "-noheader"]
    return Session([program, *flags, "-cmd", "SET autoinstall_known_extensions = false"], ".print")
