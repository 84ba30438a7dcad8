"""The options that COPY lacks: files are written from known rows, which must come back."""

import re
from dataclasses import dataclass, field

from files import ENCODINGS, announce_encoding, maybe_compress, random_text, row_count
from harness import Outcome, options_clause
from plans import Mismatch, require_same

NULL_WORDS = ("NA", "n/a", "NULL")

# To the server, our invalid bytes in these are characters that have no equivalent.
UNMAPPED = ("WIN1252", "BIG5")


def random_options(rng):
    """A few of the options, in any combination."""
    options = {"format": rng.choice(("csv", "csv", "csv", "text"))}
    csv = options["format"] == "csv"
    often = rng.choice((0.1, 0.25, 0.5))
    offers = [
        (0.5, "delimiter", (";", "|", "\t", "::", "||", "<|>", "=-=-=-=-")),
        (often * csv, "quote", ("", "", "'")),
        (often * csv / 2, "escape", ("\\",)),
        (0.5 * csv, "stray_quotes", ("keep", "literal", "error", "copy")),
        (often, "skip", (1, 2, 9)),
        (often, "skip_footer", (1, 2, 9)),
        (often, "comment", ("#", "//", "#~#")),
        (0.5, "header", ("names", "names", "names", "true", "match", 2)),
        (often, "null_values", ("{" + ",".join(NULL_WORDS) + "}",)),
        (often, "invalid_bytes", ("replace",)),
        (0.4, "on_error", ("ignore", "ignore", "set_null")),
    ]
    switches = "trailing_delimiter null_padding ignore_extra_fields skip_empty_rows trim"
    offers += [(often, name, ("true",)) for name in switches.split()]
    options |= {
        name: rng.choice(choices) for chance, name, choices in offers if rng.random() < chance
    }
    if options.get("quote") == "":
        options.pop("escape", None)
        options.pop("stray_quotes", None)
    return options


@dataclass
class Truth:
    """What a table's files hold."""

    rows: list = field(default_factory=list)  # of file, line, id and the text columns
    faults: list = field(default_factory=list)  # of file, line, SQLSTATE and kind
    records: int = 0


class Writer:
    """Writes one file, and adds what it holds to the truth."""

    def __init__(self, rng, options, encoding, columns, path, truth):
        self.rng, self.options, self.encoding = rng, options, encoding
        self.columns, self.path, self.truth = columns, str(path), truth
        self.csv = options["format"] == "csv"
        self.names = options.get("header") == "names"
        self.delimiter = options.get("delimiter", "," if self.csv else "\t")
        self.pads = " \t".replace(self.delimiter, "") if "trim" in options else ""
        if self.names and self.csv and len(columns) > 1 and "delimiter" not in options:
            self.delimiter = rng.choice(",;\t|")
            self.pads = self.pads[:1]  # tabs could pass for the delimiter
        self.quote = options.get("quote", '"') if self.csv else ""
        self.escape = options.get("escape", self.quote)
        self.stray_quotes = options.get("stray_quotes", "keep" if self.quote else None)
        self.repeatable_header = None
        self.eols = rng.choice((["\n"], ["\n"], ["\r\n"], ["\n", "\r\n", "\r\r\n"], ["\r"]))
        self.eol = self.eols[0][-1]
        self.fields = list(columns)
        if self.names:
            self.fields += [f"other{i}" for i in range(rng.choice((0, 0, 1, 3)))]
            rng.shuffle(self.fields)
        self.alphabet = [*"abc1 " * rng.choice((1, 6)), *encoding.letters]
        self.alphabet += [*"\"'\\#/\t.", *self.delimiter, self.delimiter, self.eol]
        self.quoting = rng.choice((0, 0.1, 1))
        self.parts = []
        self.line = 1

    def put(self, text):
        """Adds a record or line."""
        self.parts += [text, self.rng.choice(self.eols)]
        self.line += text.count(self.eol) + 1

    def junk(self):
        """A line that is not blank, and that would do harm if it were not dropped."""
        pieces = [*'""\'\\x ', "\\.", self.delimiter, *self.encoding.invalid, "\0"]
        return "z" + "".join(self.rng.choices(pieces, k=self.rng.choice((0, 1, 3, 9, 150))))

    def put_ignored(self, chance):
        """Perhaps adds a comment or a blank line."""
        if "comment" in self.options and self.rng.random() < chance:
            self.put(self.options["comment"] + self.junk())
        if len(self.columns) > 1 and self.rng.random() < chance / 2:
            self.put(" " * self.rng.choice((0, 0, 1, 70)))

    def is_plain(self, value):
        """Does the value stand for itself in csv without quotes?"""
        stray = self.quote and self.quote in value
        if self.quote and self.stray_quotes == "literal":
            stray = value.startswith(self.quote)
        if self.quote and self.stray_quotes == "keep":
            stray = value.lstrip(" \t").startswith(self.quote)
        return not (
            stray
            or value in ("", "\\.", *NULL_WORDS)
            or any(c in value for c in self.delimiter + self.eol)
            or value[0] in "#/"
            or (self.pads and value != value.strip(" \t"))
        )

    def spell(self, value):
        """A value as a field, without padding."""
        if value is None:
            words = NULL_WORDS if "null_values" in self.options else ()
            return self.rng.choice(("" if self.csv else "\\N", *words))
        if not self.csv:
            special = f"[\\\\\r\n#/{re.escape(self.delimiter)}]|^[ \t]|[ \t]\\Z|(?<=^N)[AU]"
            return re.sub(special, lambda match: "\\" + match[0], value)
        if not self.quote or (self.is_plain(value) and self.rng.random() >= self.quoting):
            return value
        inner = value.replace(self.escape, self.escape * 2)
        if self.escape != self.quote:
            inner = inner.replace(self.quote, self.escape + self.quote)
        return self.quote + inner + self.quote

    def pad(self, text):
        """Surrounds a field with what trim removes."""
        if not self.pads:
            return text
        before, after = (self.rng.choices(self.pads, k=self.rng.choice((0, 0, 1, 3))) for _ in "ab")
        return "".join([*before, text, *after])

    def join(self, fields):
        """A record of fields that have been spelled."""
        return self.delimiter.join(
            map(self.pad, fields + [""] * ("trailing_delimiter" in self.options))
        )

    def value(self):
        """A value that the dialect can hold."""
        kind = self.rng.random()
        lookalike = self.eol + self.delimiter.join("7" * len(self.fields)) + self.eol + "# //"
        value = "NA" if kind < 0.03 else random_text(self.rng, self.alphabet, lookalike)
        if self.csv and not self.quote and not self.is_plain(value):
            value = "x" + re.sub(f"[\r\n{re.escape(self.delimiter)}]", "", value) + "x"
        return None if kind > 0.9 else value

    def put_header(self):
        """Adds the lines of skip, the titles and the header."""
        for _ in range(self.options.get("skip", 0)):
            self.put(self.rng.choice(("", self.junk(), self.junk())))
        self.put_ignored(0.3)
        if self.names and len(self.columns) > 1:
            for _ in range(self.rng.choice((0, 0, 1, 4))):
                self.put(self.rng.choice(("sep=;", "Stock list", "id", self.junk())))
        header = self.options.get("header")
        for _ in range(header if header == 2 else header is not None):
            # A space before each name would imply trim.
            cases = (str, str.upper, "{} ".format) if self.names else (str,)
            names = [self.spell(self.rng.choice(cases)(name)) for name in self.fields]
            self.put(record := self.join(names))
            if header != 2 and len(names) > 1:
                self.repeatable_header = record
            self.put_ignored(0.1)

    def spoil(self, kind, fields, values):
        """Makes a record odd in one way. Returns its SQLSTATE, unless an option forgives it."""
        at_id = self.fields.index("id")
        if kind == "value":
            fields[at_id], values["id"] = "1z", None
            return None if self.options.get("on_error") == "set_null" else "22P02"
        if kind == "long":
            fields += [self.spell(self.value()), "more"]
            return None if "ignore_extra_fields" in self.options else "22P04"
        if kind == "short" and at_id + 1 < len(fields):
            del fields[self.rng.randint(at_id + 1, len(fields) - 1) :]
            values |= dict.fromkeys(self.fields[len(fields) :])
            return None if "null_padding" in self.options else "22P04"
        others = [i for i in range(len(fields)) if i != at_id]
        if kind == "quote":
            first = "1{0}2{0}" if self.stray_quotes == "error" else "{0}1{0} 2"
            fields[at_id] = self.rng.choice((first, "{0}1{0}2")).format(self.quote)
            return "22P04"
        if kind == "bytes" and others:
            at = self.rng.choice(others)
            # A first byte must not take the delimiter or line end after it along.
            leads = self.encoding.leads if self.delimiter < "0" else ()
            bad = self.rng.choice(("\0", *self.encoding.invalid[:1], *leads))
            fields[at] = "x" + bad
            values[self.fields[at]] = re.sub("[\udc80-\udcff]+", "\ufffd", fields[at]).strip("\0")
            if "invalid_bytes" not in self.options:
                return "22P05" if bad != "\0" and self.encoding.name in UNMAPPED else "22021"
        return None

    def put_record(self, kind):
        """Adds a record, which is good if kind is None."""
        values = {name: self.value() for name in self.fields}
        values["id"] = self.rng.randint(0, 10**6)
        fields = [self.spell(None if v is None else str(v)) for v in values.values()]
        sqlstate = self.spoil(kind, fields, values) if kind else None
        self.truth.records += 1
        if sqlstate:
            self.truth.faults.append((self.path, self.line, sqlstate, kind))
        else:
            self.truth.rows.append((self.path, self.line, *(values[c] for c in self.columns)))
        self.put(self.join(fields))

    def odd_kinds(self):
        """The kinds of odd record that do not stop a scan."""
        if self.options.get("on_error") == "ignore":
            return ["value", "long", "short", "bytes"]
        cures = {"value": "on_error", "long": "ignore_extra_fields", "short": "null_padding"}
        cures["bytes"] = "invalid_bytes"
        return [kind for kind, option in cures.items() if option in self.options]

    def text(self, count, one_fault):
        """The whole file."""
        rng = self.rng
        self.put_header()
        noise = rng.choice((0, 0.002, 0.05, 0.3))
        faulty = rng.randrange(count) if count and one_fault else None
        for i in range(count):
            kinds = self.odd_kinds() if rng.random() < noise else []
            if i == faulty:
                kinds = ["value", "long", "short", "bytes"]
                if self.stray_quotes in ("keep", "error") and "on_error" not in self.options:
                    kinds = ["quote", rng.choice(kinds)]
            self.put_record(rng.choice(kinds) if kinds else None)
            self.put_ignored(noise)
            if self.repeatable_header and rng.random() < noise:
                self.put(self.repeatable_header)
            by_default = self.names and len(self.fields) > 1
            if ("skip_empty_rows" in self.options or by_default) and rng.random() < noise:
                self.put(self.join([""] * rng.choice((len(self.fields), 2, 12))))
        for _ in range(self.options.get("skip_footer", 0)):
            self.put(self.junk())
            if rng.random() < 0.2:
                self.put(" " * rng.randint(0, 2))
        if self.parts and "" < self.parts[-2][-1:] < "\ud800" and rng.random() < 0.25:
            self.parts.pop()
        return "".join(self.parts)


def require_fault(got, fault, what):
    """Checks an error's SQLSTATE, file and line."""
    path, line, sqlstate, _ = fault
    require_same(got, Outcome(None, sqlstate, f"at line {line}"), what)
    if place_of(got) != [f'file "{path}", line {line}']:
        raise Mismatch(f"{what}\nwanted line {line} of {path}, got {got.context!r}")


def check_table(rng, runner, options, columns, truth, size):
    """Compares the rows, the count and the rejects with the truth."""
    stops = truth.faults and options.get("on_error") != "ignore"
    everything = f"SELECT path, line, {', '.join(columns)} FROM t"
    queries = {everything: truth.rows, "SELECT line FROM t": [row[1:2] for row in truth.rows]}
    queries["SELECT count(*) FROM t"] = [(len(truth.rows),)]
    for query, rows in queries.items():
        # A value that no query needs is not converted.
        if stops and truth.faults[0][3] == "value" and query != everything:
            continue
        for plan in runner.plans(rng, size):
            got = runner.attempt(plan, query)
            if stops:
                require_fault(got, truth.faults[0], f"{plan}: {query}")
                continue
            require_same(got, Outcome(rows), f"{plan}: {query}", ordered=not plan.workers)
            if plan.workers and rng.random() < 0.25:
                runner.check_workers(plan)

    # No option skips a stray quote.
    if options.get("on_error") != "set_null" and all(fault[3] != "quote" for fault in truth.faults):
        query = "SELECT filename, line_number, error_code FROM simd_fdw_rejects('t')"
        got = runner.attempt(rng.choice(runner.plans(rng, 0)), query)
        require_same(got, Outcome([fault[:3] for fault in truth.faults]), query)
        assert len(truth.rows) + len(got.rows) == truth.records
        runner.seen["rejects"] += len(got.rows)


def damage(rng, writer, text):
    """A few insertions and deletions, after which nobody knows the rows."""
    pieces = [writer.delimiter, *'""\'\\\n\n\r \t', "\n#", "\n//", "\n\\.\n", "\0", "y" * 1500, ""]
    for _ in range(rng.choice((1, 1, 2, 5))):
        at = rng.randint(0, len(text))
        text = text[:at] + rng.choice(pieces) + text[at + rng.randint(0, 1) :]
    return text


def check_agreement(rng, runner, columns, size):
    """Checks that all plans read a damaged table alike. A parallel one may meet another error."""
    for query in (f"SELECT path, line, {', '.join(columns)} FROM t", "SELECT count(*) FROM t"):
        first, *others = runner.plans(rng, size, parallel_chance=1)
        wanted = runner.attempt(first, query)
        for plan in others:
            got = runner.attempt(plan, query)
            if not (plan.workers and got.sqlstate and wanted.sqlstate):
                require_same(got, wanted, f"{plan}, not {first}: {query}", not plan.workers)
            if not plan.workers and place_of(got) != place_of(wanted):
                raise Mismatch(f"{plan}: {got.context!r}\n{first}: {wanted.context!r}")


def place_of(outcome):
    """The file and line of an error."""
    return re.findall(r'file ".*?", line \d+', outcome.context)[:1]


def run_round(rng, runner, folder):
    """Makes one table of a file or a few, and raises Mismatch if we read it wrongly."""
    options, encoding, truth = random_options(rng), rng.choice(ENCODINGS), Truth()
    columns = ["id", *(f"c{i}" for i in range(rng.choice((0, 1, 1, 2, 2, 4, 7))))]
    bom = announce_encoding(rng, encoding, options)
    paths = [folder / f"known{i}" for i in range(rng.choice((1, 1, 1, 1, 2, 3)))]
    faulty = rng.choice(paths) if rng.random() < 0.25 else None
    damaged = rng.random() < 0.25
    if damaged and rng.random() < 0.4:
        options["max_record_size"] = "1kB"
    texts = []
    for path in paths:
        writer = Writer(rng, options, encoding, columns, path, truth)
        text = writer.text(row_count(rng), path == faulty and not damaged)
        texts.append(damage(rng, writer, text) if damaged else text)
        path.write_bytes(maybe_compress(rng, bom + encoding.encode(texts[-1])))

    options["filename"] = paths[0] if len(paths) == 1 else folder / f"known[0-{len(paths) - 1}]"
    statement = (
        f"CREATE FOREIGN TABLE t (id int, {''.join(f'{c} text, ' for c in columns[1:])}"
        "line bigint OPTIONS (metadata 'line_number'), path text OPTIONS (metadata 'filename')) "
        f"SERVER simd_files {options_clause(options)}"
    )
    runner.server.run(f"DROP FOREIGN TABLE IF EXISTS t; {statement}")
    runner.path = paths[0]
    size = max(map(len, texts))
    runner.seen["files larger than a window"] += size > 65536
    try:
        if damaged:
            check_agreement(rng, runner, columns, size)
        else:
            check_table(rng, runner, options, columns, truth, size)
    except Mismatch as mismatch:
        raise Mismatch(f"{statement}\n{size} characters: {texts!r:.500}\n{mismatch}") from None
