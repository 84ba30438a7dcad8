"""Random tables and files, valid and damaged, in the dialects that COPY has."""

import re
import struct
from dataclasses import dataclass, field

from files import ENCODINGS, UTF8, Encoding, random_text, row_count

VALUES = {
    "int": lambda rng: str(rng.randint(-(10 ** rng.randint(0, 9)), 10 ** rng.randint(0, 9))),
    "bigint": lambda rng: str(rng.getrandbits(rng.randint(1, 63))),
    "numeric": lambda rng: f"{rng.uniform(-1e4, 1e4):.{rng.randint(0, 5)}f}",
    "float8": lambda rng: repr(rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20)),
    "bool": lambda rng: rng.choice(("t", "f", "true", "no", " 1")),
    "date": lambda rng: f"{rng.randint(1900, 2100)}-{rng.randint(1, 12):02}-{rng.randint(10, 28)}",
    "varchar(9)": lambda rng: "".join(rng.choices("ab ,", k=rng.randint(0, 9))),
}
LETTER_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\b": "\\b", "\v": "\\v"}


@dataclass
class Column:
    name: str
    type: str
    options: dict = field(default_factory=dict)
    has_default: bool = False


@dataclass
class Case:
    options: dict
    columns: list
    encoding: Encoding = UTF8
    text: str = ""
    binary: bytes = b""
    damaged: bool = False

    @property
    def csv(self):
        return self.options["format"] == "csv"

    @property
    def delimiter(self):
        return self.options.get("delimiter", "," if self.csv else "\t")

    @property
    def quote(self):
        return self.options.get("quote", '"')

    @property
    def escape(self):
        return self.options.get("escape", self.quote)

    @property
    def null(self):
        return self.options.get("null", "" if self.csv else "\\N")


def random_dialect(rng, modern):
    """Options that COPY accepts; with modern, those of 18 too."""
    options = {"format": rng.choice(("csv", "csv", "text"))}
    csv = options["format"] == "csv"
    offers = [
        (0.5, "delimiter", ",;|\t A" + ("a\\.1" if csv else '"F')),
        (0.2 * csv, "quote", "'~\"'~\"\n"),
        (0.3 * csv, "escape", "\\\\\\\\\\'\",\n"),
        (0.3, "null", ("", "NULL", "N", "\\N", "not-on-record")),
        (0.3, "header", ("true", "match")),
        (0.15 * modern, "default", ("\\D", "D")),
        (0.08 * modern, "on_error", ("ignore",)),
    ]
    for chance, name, choices in offers:
        if rng.random() < chance:
            options[name] = rng.choice(choices)
    if options.get("quote") == "\n":
        options.pop("header", None)  # its quote would be open
    for marker in ("null", "default"):
        if options.get("delimiter", ",") in options.get(marker, ""):
            del options[marker]
    return options


def random_columns(rng, options):
    """Mostly text, so that damage shows in the rows and not only as a bad value."""
    count = rng.choices((0, 1, 2, 3, 5, 9, 70), (1, 8, 12, 12, 8, 3, 1))[0]
    typed = rng.choice((0, 0, 0.3, 0.8))
    columns = []
    for i in range(count):
        column = Column(f"c{i}", rng.choice(list(VALUES)) if rng.random() < typed else "text")
        column.has_default = column.type in ("text", "int") and rng.random() < 0.8
        for name in ("force_null", "force_not_null"):
            if options["format"] == "csv" and column.type == "text" and rng.random() < 0.1:
                column.options[name] = "true"
        columns.append(column)
    return columns


def spell_csv(rng, case, value, quoting):
    """A csv field, quoted as a whole, in part, or only if it must be."""
    special = case.delimiter + case.quote + "\r\n"
    if not (any(c in value for c in special) or value == case.null or rng.random() < quoting):
        return value
    head = ""
    if rng.random() < 0.03:
        head = re.match(f"[^{re.escape(special)}]*", value)[0]
    inner = value[len(head) :].replace(case.escape, case.escape * 2)
    if case.escape != case.quote:
        inner = inner.replace(case.quote, case.escape + case.quote)
    return head + case.quote + inner + case.quote


def spell_text(rng, case, value, escaping):
    """A field of the text format, with each kind of escape."""

    def spell(match):
        c = match[0]
        spellings = [f"\\{ord(c):03o}", f"\\x{ord(c):02x}"] if rng.random() < escaping else []
        if c in LETTER_ESCAPES:
            spellings += [LETTER_ESCAPES[c]] * 2
        return rng.choice([*spellings, c if c in "a1" else "\\" + c])

    return re.sub(f"[\\\\\r\n\b\va1{re.escape(case.delimiter)}]", spell, value)


def random_records(rng, case):
    """The records, the header first, without their line ends."""
    spell = spell_csv if case.csv else spell_text
    density = rng.choice((0, 0, 0.1, 1))
    hard = [case.delimiter, case.quote, case.escape, *"\\\\\n\r\t .N\b", "\r\n"]
    alphabet = [*"abcx1 " * rng.choice((1, 8)), *hard * rng.choice((0, 1, 1))]
    alphabet += case.encoding.letters * rng.choice((0, 1))
    lookalike = "\n" + case.delimiter.join("7" * len(case.columns)) if "\n" in alphabet else "xy"

    def one(column):
        kind = rng.random()
        if kind < 0.08:
            return case.null
        if kind < 0.14 and "default" in case.options and column.has_default:
            return case.options["default"]
        if column.type != "text":
            return spell(rng, case, VALUES[column.type](rng), density)
        value = case.null if kind < 0.17 else random_text(rng, alphabet, lookalike)
        return spell(rng, case, value, density)

    count = min(row_count(rng), 8000 // (len(case.columns) + 1))
    rows = [[one(column) for column in case.columns] for _ in range(count)]
    if "header" in case.options:
        rows.insert(0, [spell(rng, case, column.name, density) for column in case.columns])
    return [case.delimiter.join(row) for row in rows]


def damage(rng, case, text, eol):
    """One insertion, deletion or cut, often next to a line end."""
    at = rng.choice((0, len(text), *[rng.randint(0, len(text))] * 8))
    if rng.random() < 0.4 and (found := text.find(eol, at)) >= 0:
        at = found + rng.choice((0, len(eol)))
    kind = rng.random()
    if kind < 0.15:
        return text[:at] + text[at + rng.randint(1, 3) :]
    if kind < 0.22:
        return text[:at]
    pieces = [case.delimiter, case.quote, case.quote * 2, case.escape, *"\\\r\n z", "\r\n", eol]
    pieces += ["  " + eol, "\\." + eol, "\\.", "\\0", "\\351", "\\303\\251", "\\x", "\\xA", "\\D"]
    return text[:at] + rng.choice(pieces) + text[at:]


def add_invalid_bytes(rng, encoding, text):
    """Inserts a NUL, an invalid sequence or a character's first bytes."""
    at = rng.choice((len(text), *[rng.randint(0, len(text))] * 8))
    leads = encoding.leads * 2 if text[at : at + 1] < "0" else ()
    return text[:at] + rng.choice(("\0", *encoding.invalid, *leads)) + text[at:]


def delimited_case(rng, modern):
    """A csv or text case."""
    options = random_dialect(rng, modern)
    case = Case(options, random_columns(rng, options), rng.choice(ENCODINGS))
    eol = rng.choice(("\n", "\n", "\n", "\r\n", "\r\n", "\r"))
    records = random_records(rng, case)
    if modern and not case.csv and rng.random() < 0.15:
        records.insert(rng.choice((len(records), rng.randint(0, len(records)))), "\\.")
        records.append("no\0record\r" * rng.choice((0, 0, 1, 40)))
    ends = ("\n", "\r\n", "\r\r\n") if rng.random() < 0.05 else (eol,)
    text = "".join(record + rng.choice(ends) for record in records)
    if rng.random() < 0.25:
        text = text.removesuffix(eol)
    case.damaged = rng.random() < 0.5
    if case.damaged:
        for _ in range(rng.choice((0, 1, 1, 1, 2, 4))):
            text = damage(rng, case, text, eol)
        if rng.random() < 0.25:
            text = add_invalid_bytes(rng, case.encoding, text)
    case.text = text
    return case


def binary_field(rng, column):
    """A field with its length."""
    if rng.random() < 0.1:
        return struct.pack(">i", -1)
    if column.type == "text":
        data = random_text(rng, 'ab\n,"é語', "\n1,2").encode()
    else:
        data = rng.randbytes({"int": 4, "bigint": 8, "bool": 1}[column.type])
    return struct.pack(">i", len(data)) + data


def binary_case(rng):
    """A case in the binary format."""
    types = rng.choices(("text", "int", "bigint", "bool"), k=rng.randint(0, 5))
    columns = [Column(f"c{i}", name) for i, name in enumerate(types)]
    extension = rng.randbytes(rng.choice((0, 0, 5, 200)))
    data = bytearray(b"PGCOPY\n\xff\r\n\0" + struct.pack(">ii", 0, len(extension)) + extension)
    for _ in range(row_count(rng)):
        data += struct.pack(">h", len(columns)) + b"".join(binary_field(rng, c) for c in columns)
    data += rng.choice((b"\xff\xff", b"\xff\xff", b""))
    damaged = rng.random() < 0.6
    if damaged:
        at = rng.randint(0, len(data))
        end = rng.choice((at, at + 1, at + 1, len(data)))
        data[at:end] = rng.choice((b"", b"\0", b"\1", b"\3", b"\xff"))
    return Case({"format": "binary"}, columns, binary=bytes(data), damaged=damaged)
