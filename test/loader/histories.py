"""Random histories of a log: writes, pauses, rotations, copies, deletions and missed calls."""

import datetime
import gzip
import itertools
import os
import shutil
import subprocess
import threading

from folder import Folder, backdate, content_of, restore

ids = itertools.count(1)


def run(*command):
    subprocess.run([str(word) for word in command], check=True)


class Writer:
    """A program that writes a log through a buffer, which it flushes anywhere."""

    def __init__(self, path, header, rng, appends=True):
        self.path, self.header, self.rng = path, header, rng
        self.flags = os.O_WRONLY | os.O_CREAT | (os.O_APPEND if appends else 0)
        self.fd = os.open(path, self.flags, 0o644)
        self.buffer = b""
        self.written = set()

    def write(self):
        if not self.buffer and os.fstat(self.fd).st_size == 0:
            self.buffer = self.header
        for _ in range(900 if self.rng.random() < 0.02 else self.rng.randint(1, 4)):
            line = f"{next(ids)},{'n' * self.rng.randint(1, 150)}"
            self.written.add(line)
            self.buffer += line.encode() + b"\n"
        self.flush(self.rng.choice((None, self.rng.randrange(1, len(self.buffer)))))

    def flush(self, size=None):
        self.buffer = self.buffer[os.write(self.fd, self.buffer[:size]) :]

    def reopen(self):
        self.close()
        self.fd = os.open(self.path, self.flags, 0o644)

    def close(self):
        self.flush()
        os.close(self.fd)


class Logrotate:
    """The real program, with some directives."""

    def __init__(self, log, directives):
        self.log = log
        self.day = datetime.date(2024, 1, 1)
        self.config = log.parent.with_suffix(".conf")
        self.config.write_text(f"{log} {{\n" + directives.replace(", ", "\n") + "\n}\n")
        if "olddir" in directives:
            (log.parent / "old").mkdir()

    def rotate(self):
        program = shutil.which("logrotate", path=os.environ["PATH"] + ":/usr/sbin")
        run(program, "--force", "--state", self.config.with_suffix(".state"), self.config)

        # dateext rotates once a day, so today's file is moved into the past.
        self.day += datetime.timedelta(days=1)
        for path in self.log.parent.glob("app.log-*"):
            if not path.name.startswith("app.log-2024"):
                ending = ".gz" if path.suffix == ".gz" else ""
                path.rename(path.with_name(f"app.log-{self.day:%Y%m%d}{ending}"))


class History:
    """A log that logrotate rotates. Subclasses have other ways and events."""

    def __init__(self, server, scratch, rng, directives, appends=True):
        self.rng, self.directives = rng, directives
        self.folder = Folder(server, scratch / "logs", header=appends and rng.random() < 0.5)
        self.home = self.make_home()
        self.log = self.home / "app.log"
        self.writer = Writer(self.log, self.folder.header, rng, appends)
        self.logrotate = Logrotate(self.log, directives)
        self.sizes_seen = set()
        self.has_paused = False

    def make_home(self):
        return self.folder.path

    def events(self):
        rare = [self.pause, self.load_one, self.delete_oldest, self.keep_gzip, self.restore]
        return [self.write] * 6 + [self.load] * 6 + [self.rotate] * 5 + rare

    def live(self, steps):
        """Returns what went wrong, or None."""
        for _ in range(steps):
            event = self.rng.choice(self.events())
            self.folder.history.append(event.__name__)
            event()
        self.writer.close()
        self.load()
        if self.folder.call() != []:
            self.folder.fail("something is left to do")
        return self.folder.problem

    def write(self):
        self.writer.write()

    def load(self):
        self.folder.load()
        self.sizes_seen.add(self.log.stat().st_size if self.log.exists() else 0)

    def load_one(self):
        """A call that stops early. What it leaves is still there for the next."""
        self.folder.call(max_files=self.rng.randrange(2))
        self.load()

    def pause(self):
        """Half a line in a file that was never seen to grow would be taken for a whole one."""
        if len(self.sizes_seen) > 1:
            backdate(self.log)
            self.has_paused = True

    def rotate(self):
        self.writer.flush()
        self.logrotate.rotate()
        self.begin_generation()

    def begin_generation(self):
        if "copytruncate" not in self.directives:
            self.writer.reopen()
        self.sizes_seen.clear()
        self.has_paused = False

    def rotated_files(self):
        return sorted(path for path in self.home.rglob("app*") if path != self.log)

    def delete_oldest(self):
        for path in self.rotated_files()[:: 1 if "dateext" in self.directives else -1][:1]:
            self.load()
            path.unlink()

    def keep_gzip(self):
        """Somebody compresses a rotated file, keeps it, and removes the copy later."""
        for path in [path for path in self.rotated_files() if path.suffix != ".gz"][:1]:
            run("gzip", "--keep", path)
            self.load()
            self.folder.load(settle_time="1 ms" if not self.writer.buffer else "1 hour")
            path.with_name(path.name + ".gz").unlink()

    def restore(self):
        self.writer.flush()
        restore(self.home)
        self.writer.reopen()
        os.lseek(self.writer.fd, 0, os.SEEK_END)


class Mirror(History):
    """The folder is a copy that rsync keeps of the logs of another machine."""

    def make_home(self):
        home = self.folder.path.with_name("remote")
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        return home

    def events(self):
        return [self.write] * 3 + [self.load] * 3 + [self.rotate] * 2 + [self.break_off]

    def synchronize(self):
        run("rsync", "--archive", "--checksum", "--delete", f"{self.home}/", self.folder.path)

    def load(self):
        self.synchronize()
        super().load()

    def break_off(self):
        """Leaves what an interrupted rsync --partial does."""
        self.load()
        self.write()
        data = self.log.read_bytes()
        part = self.folder.path / ".part"
        part.write_bytes(data[: self.rng.randrange(len(data))])
        os.utime(part, (0, 0))
        part.rename(self.folder.path / self.log.name)
        self.folder.load()
        self.load()


class SlowMotion(History):
    """Rotates as logrotate does, but calls may come between any two steps."""

    KEPT = 3

    def between(self):
        if self.rng.random() < 0.4:
            self.load()

    def restore(self):
        """If a copy has fallen short, only the inode shows that the log was not edited."""
        self.load()
        super().restore()

    def copy(self, data, path):
        cut = self.rng.randint(0, len(data))
        path.write_bytes(b"")
        for piece in (data[:cut], data[cut:]):
            self.between()
            with path.open("ab") as file:
                file.write(piece)

    def generation(self, number, ending=""):
        return self.log.with_name(f"app.log.{number}{ending}")

    def compress(self, path):
        if path.exists() and "compress" in self.directives:
            packed = path.with_name(path.name + ".gz")
            self.copy(gzip.compress(content_of(path)), packed)
            shutil.copystat(path, packed)
            self.between()
            path.unlink()
            self.between()

    def rotate(self):
        self.compress(self.generation(1))
        for number, ending in itertools.product(range(self.KEPT, 0, -1), ("", ".gz")):
            if self.generation(number, ending).exists():
                self.generation(number, ending).rename(self.generation(number + 1, ending))
                self.between()
        if "copytruncate" in self.directives:
            self.writer.flush()
            self.copy(self.log.read_bytes(), self.generation(1))
            self.between()
            if self.rng.random() < 0.3 and self.log.stat().st_size > 0:
                self.load()
                self.write()
                self.writer.flush()
                self.between()
            os.truncate(self.log, 0)
        else:
            self.log.rename(self.generation(1))
            if self.has_paused:
                self.writer.flush()
            self.between()
            self.log.touch()
            self.between()
            self.write()
            self.between()
        self.begin_generation()
        self.between()
        for ending in ("", ".gz"):
            self.generation(self.KEPT + 1, ending).unlink(missing_ok=True)


class Linked(History):
    """Each period has a file of its own, and the link current leads to the latest."""

    def rotate(self):
        self.log = self.writer.path = self.home / f"app-{next(ids):08}.log"
        self.begin_generation()
        link = self.home / self.directives
        link.unlink(missing_ok=True)
        link.symlink_to(self.log.name)

    def rotated_files(self):
        return sorted(path for path in self.home.glob("app*") if path != self.log)


class Deliveries(History):
    """Snapshots that repeat the lines of earlier ones arrive in a folder, and are cleared away."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.folder.wanted = []
        self.lines = []

    def events(self):
        return [self.deliver, self.deliver, self.clear, self.load, self.compress]

    def snapshots(self):
        return sorted(path for path in self.home.rglob("stock*") if path.is_file())

    def deliver(self):
        self.lines += [f"{next(ids)},x" for _ in range(self.rng.randrange(2))]
        path = self.home / self.directives.format(f"{next(ids):08}")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(self.folder.header + "".join(f"{line}\n" for line in self.lines).encode())
        self.folder.wanted += self.lines

    def load(self):
        self.folder.call()
        self.folder.compare()

    def clear(self):
        self.load()
        for path in self.snapshots():
            path.unlink()

    def compress(self):
        for path in [path for path in self.snapshots() if path.suffix != ".gz"][:1]:
            run("gzip", path)


def race(server, scratch, rng, directives, rotations):
    """Keeps calling while a log is written and rotated. Returns what went wrong, or None."""
    history = History(server, scratch, rng, f"rotate {rotations}, {directives}")

    def write_and_rotate():
        for _ in range(rotations):
            for _ in range(rng.randrange(20)):
                history.write()
            history.rotate()

    thread = threading.Thread(target=write_and_rotate)
    thread.start()
    while thread.is_alive():
        history.folder.call()
    history.folder.wanted = history.writer.written
    return history.live(0)
