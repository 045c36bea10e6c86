"""Series matrices of the Gene Expression Omnibus: one row a probe, under the samples' traits."""

import csv
import io
from dataclasses import replace

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice
from omegalens.io.options import ReadOptions
from omegalens.io.tables.decoding import asking_about_code_page, decode
from omegalens.io.tabular import from_text

_BEGIN, _END = b"!series_matrix_table_begin", b"!series_matrix_table_end"
_DESCRIPTIONS = ("title", "source_name", "description")


def read_geo(file: File, options: ReadOptions) -> Dataset:
    """Each characteristic, such as "status: tumour", becomes a column that is no feature."""
    content, encoding = decode(file, options.encoding)
    above, _, rest = content.partition(_BEGIN)
    table, end, _ = rest.partition(b"\n")[2].partition(_END)
    header, _, probes = table.partition(b"\n")
    if not end or not probes.strip():
        raise InputError(
            f"{file.name} is a GEO series matrix without a whole table of values. Download it "
            "again. A sequencing study has its counts in a supplementary file: read that instead."
        )
    traits = _traits(above.decode(), header.rstrip().count(b"\t"))
    text = io.StringIO()
    rows = ([name, *cells] for name, cells in traits.items())
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    layout = {"orientation": "columns", "header": 1, "separator": "\t", "encoding": "utf-8"}
    data = from_text(
        File(file.name, b"\n".join([header, text.getvalue().encode() + probes])),
        replace(options.leaving_out(traits), decimal=".", **layout),  # type: ignore[arg-type]
    )
    data = replace(data, understood={"sample_id": data.understood.get("sample_id", "")})
    data = asking_about_code_page(data, encoding, options.encoding)
    note = "The characteristics in the head of this GEO series matrix are read as columns."
    return Choice(notes=(note,)).recorded(data, "GEO series matrix")


def _traits(head: str, samples: int) -> dict[str, list[str]]:
    """Each goes by its name, since a sample that lacks one has the others in earlier lines."""
    traits: dict[str, list[str]] = {}
    lines = (line for line in head.split("\n") if line.startswith("!Sample_"))
    for number, (key, *cells) in enumerate(csv.reader(lines, delimiter="\t"), 1):
        kind, _, channel = key.removeprefix("!Sample_").rpartition("_ch")
        kind, suffix = kind or channel, f" (ch{channel})" if kind and channel != "1" else ""
        if kind not in (*_DESCRIPTIONS, "characteristics"):
            continue
        for sample, cell in enumerate(cells[:samples]):
            name, colon, value = cell.partition(":")
            if kind != "characteristics" or not colon or not name.strip():
                name, value = kind, cell
            if not cell:
                continue
            name = " ".join(name.split()) + suffix
            if name in traits and traits[name][sample]:
                name = f"{name} ({number})"
            traits.setdefault(name, [""] * samples)[sample] = value.strip()
    # Characteristics come first, as the likelier targets.
    return dict(sorted(traits.items(), key=lambda trait: trait[0].startswith(_DESCRIPTIONS)))
