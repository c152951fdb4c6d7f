"""The declarations at the top of an ARFF file, and the format's quoting."""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from fslab.data.io.readers.base import DATE, ISO, NOMINAL, NUMERIC, check_names, check_size
from fslab.errors import InputError, require

STRING = "string"

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
#: A value between commas. Spaces and apostrophes inside it need no quotes.
VALUE = rf"""{QUOTED}|[^\s,'"%{{}}](?:[^\s,%{{}}]|[ ]++[^\s,'"%{{}}])*+"""

_TOKEN = re.compile(rf"{VALUE}|%.*|\S")
_ATTRIBUTE = re.compile(rf"""@attribute\s*+({QUOTED}|[^\s{{'"][^\s{{]*+)\s*+(.*)""", re.I)
_DATE_FORMAT = re.compile(rf"date\s*({VALUE})?", re.I)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS = {"numeric": NUMERIC, "real": NUMERIC, "integer": NUMERIC, "string": STRING, "date": DATE}

#: Java's date patterns, in which ARFF states a format, as ``strptime`` spells them.
_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "m": "%M", "ss": "%S",
    "s": "%S", "SSS": "%f", "SSSSSS": "%f", "a": "%p", "EEEE": "%A", "EEE": "%a", "Z": "%z",
    "X": "%z", "XXX": "%z", "z": "%Z", "zzz": "%Z", "D": "%j", "DDD": "%j",
}  # fmt: skip


class Attribute(NamedTuple):
    name: str
    kind: str
    values: tuple[str, ...] = ()
    date_format: str = ISO


class Header(NamedTuple):
    attributes: list[Attribute]
    output: str | None  #: the target, as KEEL's files name it
    n_bytes: int
    n_lines: int


def read_header(text: bytes) -> Header:
    """Parse the lines up to and including ``@data``."""
    attributes: list[Attribute] = []
    output, stream = None, io.BytesIO(text)
    lines = enumerate((line.decode().strip() for line in stream), 1)
    for number, line in lines:
        keyword = re.split(r"[\s%'\"]", line, maxsplit=1)[0].lower()
        try:
            if keyword == "@data":
                require(attributes, "no @attribute comes before @data.")
                break
            if keyword == "@attribute":
                attributes.append(_attribute(line, (each for _, each in lines)))
                check_size(1, len(attributes))
            elif keyword in ("@output", "@outputs"):
                output = unquote(line[len(keyword) :].strip())
            elif line[:1] not in "%" and keyword not in ("@relation", "@input", "@inputs"):
                raise InputError(f"expected @attribute or @data, but found {line[:40]!r}.")
        except InputError as error:
            raise InputError(f"Line {number}: {error}") from None
    else:
        raise InputError("The ARFF header has no @data line.")
    check_names([each.name for each in attributes])
    return Header(attributes, output, stream.tell(), text.count(b"\n", 0, stream.tell()))


def tokenize(line: str) -> list[str]:
    """A line's values, still quoted, with its commas and braces and without its comment."""
    tokens = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "%":
        tokens.pop()
    require("'" not in tokens and '"' not in tokens, "a quote is never closed.")
    return tokens


def split_at_spaces(tokens: list[str]) -> list[str]:
    """The values of a list that has no commas."""
    return re.findall(rf"{QUOTED}|\S+", " ".join(tokens))


def unquote(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def quote(text: str) -> str:
    """A name or value as ARFF spells it."""
    if re.fullmatch(r"[\w.+-]+", text):
        return text
    escapes = {"\\": "\\", "'": "'"} | {char: letter for letter, char in _ESCAPES.items()}
    return "'" + "".join("\\" + escapes[c] if c in escapes else c for c in text) + "'"


def _attribute(line: str, following: Iterator[str]) -> Attribute:
    if not (match := _ATTRIBUTE.match(line)):
        raise InputError("an attribute needs a name and a type.")
    name, rest = unquote(match[1]), match[2]
    if rest.startswith("{"):
        tokens = latest = tokenize(rest)
        while "}" not in latest:
            line = next(following, "@")
            require(not line.startswith("@"), f"the values of {name!r} have no closing brace.")
            tokens += (latest := tokenize(line))
        listed = tokens[1 : tokens.index("}")]
        listed = listed if "," in listed else split_at_spaces(listed)
        values = [unquote(each) for each in listed if each != ","]
        return Attribute(name, NOMINAL, tuple(dict.fromkeys(values)))
    word = re.split(r"[^a-z]", rest.lower(), maxsplit=1)[0]
    require(word != "relational", f"{name!r} is relational, but a table must be flat.")
    require(word in _KINDS, f"{name!r} has the unknown type {rest[:40]!r}.")
    if (date := _DATE_FORMAT.match(rest)) and date[1]:
        return Attribute(name, DATE, date_format=_strptime_format(unquote(date[1])))
    return Attribute(name, _KINDS[word])


def _strptime_format(pattern: str) -> str:
    def translate(match: re.Match[str]) -> str:
        if not match[2]:
            return (match[1] or match[0][0]).replace("%", "%%")
        require(match[0] in _DATE_FIELDS, f"the date field {match[0]!r} is not supported.")
        return _DATE_FIELDS[match[0]]

    return re.sub(r"'([^']*)'|([A-Za-z])\2*|%", translate, pattern)
