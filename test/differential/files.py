"""From text to the bytes of a file: encodings, invalid bytes and compression."""

import gzip
import subprocess
from typing import NamedTuple


class Encoding(NamedTuple):
    """Invalid bytes are written as lone surrogates, which encode() turns into them."""

    name: str
    codec: str
    letters: str
    invalid: tuple  # whatever follows
    leads: tuple = ()  # invalid before a byte below '0', or at the end
    bom: bytes = b""

    @property
    def is_utf16(self):
        return self.name.startswith("UTF16")

    def encode(self, text):
        return text.encode(self.codec, "surrogatepass" if self.is_utf16 else "surrogateescape")


UTF8 = Encoding(
    "UTF8",
    "utf-8",
    "é€語😀\uffff",
    ("\udcff", "\udcc0\udc80", "\udced\udca0\udc80", "\udcf4\udc90\udc80\udc80"),
    ("\udcc3", "\udce2\udc82", "\udcf0\udc9f\udc98"),
    b"\xef\xbb\xbf",
)

# The letters of the Asian encodings end in \ or |, or hold digits; those of UTF-16 hold LF or ".
ENCODINGS = (
    *[UTF8] * 7,
    Encoding("LATIN1", "latin-1", "éß\xa0\x85", ()),
    Encoding("WIN1252", "cp1252", "é€œ", ("\udc81",)),
    Encoding("SJIS", "shift_jis", "表ポソｱ", ("\udcff",), ("\udc95",)),
    Encoding("BIG5", "big5", "功許四會", ("\udcff!",), ("\udca5",)),
    Encoding("GB18030", "gb18030", "\x80乗億😀", ("\udcff!",), ("\udc81",)),
    Encoding("EUC_JP", "euc_jp", "表ｱ丂", ("\udcff!",), ("\udcc9",)),
    Encoding("UTF16LE", "utf-16-le", "é😀\u0a22\u220a", ("\udcff",), (), b"\xff\xfe"),
    Encoding("UTF16BE", "utf-16-be", "é😀\u0a22\u220a", ("\udcff",), (), b"\xfe\xff"),
)


def pack(tool, data):
    """One member or frame."""
    if tool == "gzip":
        return gzip.compress(data, 1, mtime=0)
    return subprocess.run([tool, "-1", "-c"], input=data, capture_output=True, check=True).stdout


def maybe_compress(rng, data):
    """The data, or now and then the same compressed, perhaps in two pieces."""
    if rng.random() > 0.12:
        return data
    tool = rng.choice(("gzip", "gzip", "zstd", "lz4"))
    if rng.random() < 0.6:
        return pack(tool, data)
    cut = rng.randint(0, len(data))
    return pack(tool, data[:cut]) + pack(tool, data[cut:])


def announce_encoding(rng, encoding, options):
    """Names the encoding in the options, or by the byte order mark that it returns, or both."""
    bom = encoding.bom if rng.random() < (0.6 if encoding.is_utf16 else 0.1) else b""
    if not (bom or encoding is UTF8) or rng.random() < 0.3:
        options["encoding"] = encoding.name
    return bom


def row_count(rng):
    """Mostly few; sometimes enough to fill several batches and windows."""
    most = rng.choices((3, 12, 60, 400, 3000), (3, 8, 8, 2, 1))[0]
    return rng.randint(0 if most == 3 else most // 3, most)


def random_text(rng, alphabet, lookalike):
    """A value: short, a run of one character, several lines like records, or very long."""
    kind = rng.random()
    if kind < 0.9:
        return "".join(rng.choices(alphabet, k=rng.choice((0, 1, 1, 2, 3, 5, 8, 13))))
    if kind < 0.94:
        return rng.choice(alphabet) * rng.randint(1, 140)
    if kind < 0.98:
        return lookalike * rng.randint(1, 12)
    size = rng.randint(33000, 70000) if kind > 0.9993 else rng.randint(60, 700)
    return "".join(rng.choices(alphabet, k=size))
