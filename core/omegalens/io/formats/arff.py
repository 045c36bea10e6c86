"""ARFF tables, as Weka and OpenML write them.

SciPy's reader refuses string attributes, sparse rows and labels beyond ASCII, and drops the cells
of a row that is too long.
"""

import re
from dataclasses import replace

import pandas as pd

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice
from omegalens.io.limits import CELLS
from omegalens.io.names import numbered
from omegalens.io.options import ReadOptions
from omegalens.io.tables.decoding import asking_about_code_page, decode
from omegalens.io.tabular import from_frame
from omegalens.wording import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.I)
_WEIGHT = re.compile(r"\{\s*[\d.eE+-]+\s*\}\s*(%[^'\"]*)?$")
_VALUE = re.compile(rf"%.*|{_QUOTED}|[^\s,]+")


def read_arff(file: File, options: ReadOptions) -> Dataset:
    """Only numeric attributes are features, unless asked for or there are none."""
    content, encoding = decode(file, options.encoding)
    lines = enumerate(map(str.strip, content.decode().split("\n")), 1)
    names, kinds, zeros = [], [], []
    for _, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            if match[2].lower().startswith("relational"):
                raise InputError(f"{file.name} nests tables in its cells. Save one value in each.")
            names.append(" ".join(_values(match[1])[0].split()))
            kinds.append(match[2].lower())
            # A sparse row leaves out its zeros, and the first level of a nominal attribute.
            is_nominal = match[2].startswith("{")
            zeros.append(_values(match[2][1:].rpartition("}")[0])[0] if is_nominal else "0")
    rows, is_weighted = [], False
    for number, line in lines:
        if not line or line.startswith("%"):
            continue
        if line.count("{") > line.startswith("{") and (weight := _WEIGHT.search(line)):
            line, is_weighted = line[: weight.start()], True
        if line.startswith("{"):
            row, pairs = zeros.copy(), _values(line[1:].rpartition("}")[0])
            for place, value in zip(pairs[::2], pairs[1::2], strict=True):
                row[int(place)] = value
        elif len(row := _values(line)) != len(names):
            raise InputError(
                f"{file.name} is ragged: line {number} has {counted(len(row), 'value')} for "
                f"{counted(len(names), 'attribute')}. Write ? for a missing value, and put quotes "
                "around text that holds a space or a comma."
            )
        rows.append(row)
        CELLS.check(len(rows) * len(names), file.name)
    frame = pd.DataFrame(rows, columns=names, dtype=object)
    types = dict(zip(numbered(names), kinds, strict=True))
    nominal = [name for name in types if not types[name].startswith(("numeric", "real", "integer"))]
    options = options.leaving_out(nominal if len(nominal) < len(names) else ())
    data = from_frame(file.name, frame, replace(options, orientation=options.orientation or "rows"))
    notes = ("The weights of the instances are left out: every row counts once.",) * is_weighted
    return asking_about_code_page(
        Choice(notes=notes).recorded(data, "ARFF"), encoding, options.encoding
    )


def _values(text: str) -> list[str]:
    """Without their quotes and a closing comment, and with "" for a missing one."""
    values = []
    for value in _VALUE.findall(text):
        if value[0] in "'\"":
            values.append(re.sub(r"\\(.)", r"\1", value[1:-1]))
        elif value[0] != "%":
            values.append("" if value == "?" else value)
    return values
