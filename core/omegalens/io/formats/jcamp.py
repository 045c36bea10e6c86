"""JCAMP-DX files: one spectrum, or several in linked blocks."""

import io
import re
from dataclasses import replace

import numpy as np

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice, choose, numbered_if_repeated
from omegalens.io.formats.instrument import Spectra, from_spectra
from omegalens.io.formats.jcamp_block import Block, decode_block
from omegalens.io.formats.jcamp_table import Damaged
from omegalens.io.limits import CELLS, FILES
from omegalens.io.options import ReadOptions
from omegalens.io.tables.decoding import as_utf8, asking_about_code_page
from omegalens.io.tables.questions import about_extras
from omegalens.io.tables.references import names_a_result
from omegalens.wording import listed, quoted

_ALL = "all blocks"
_TABLES = ("XYDATA", "XYPOINTS")
_DECISIVE = (*_TABLES, "NPOINTS", "FIRSTX", "LASTX", "XFACTOR", "YFACTOR")
_UNSUPPORTED = {
    "NTUPLES": "an NTUPLES table (complex or multidimensional data)",
    "PEAKTABLE": "a peak table",
    "PEAKASSIGNMENTS": "peak assignments",
}
_CALIBRATION = re.compile(r"\b(dark|reference|background)( spectrum)?$", re.IGNORECASE)


def read_jcamp(file: File, options: ReadOptions) -> Dataset:
    """Blocks on one axis are samples, unless they are the parts of one measurement."""
    content, encoding = as_utf8(file, options.encoding)
    try:
        blocks = _blocks(file.name, content.decode())
        choice, spectra = _chosen(file.name, blocks, options)
    except Damaged as cause:
        raise InputError(
            f"{file.name} is damaged or unsupported JCAMP-DX: {cause}. Export it again."
        ) from None
    others = [block.title for block in blocks if not block.form and "BLOCKS" not in block.labels]
    if others:
        note = f"Left out {listed(others)}: no XYDATA or XYPOINTS table."
        spectra = replace(spectra, notes=[*spectra.notes, note])
    data = choice.recorded(from_spectra(file.name, spectra, options), "JCAMP-DX")
    return asking_about_code_page(data, encoding, options.encoding)


def _chosen(file_name: str, blocks: list[Block], options: ReadOptions) -> tuple[Choice, Spectra]:
    wanted, extras = options.sheet, options.extras
    tables = [block for block in blocks if block.form]
    if not tables:
        held = [what for label, what in _UNSUPPORTED.items() for b in blocks if label in b.labels]
        raise InputError(
            f"{file_name} holds {held[0] if held else 'no table'}, and only XYDATA and XYPOINTS "
            "can be read. Export the spectrum in one of these forms, or as CSV."
        )
    CELLS.check(sum(block.points for block in tables), file_name)
    names = numbered_if_repeated([_ALL, *(block.title for block in tables)])[1:]
    decoded = dict(zip(names, map(decode_block, tables), strict=True))
    first = decoded[names[0]]
    likely = [name for name in names if not _CALIBRATION.search(name)]
    # "Dark" and "Reference" beside "milk" may be samples, but not beside "Processed spectrum".
    parts = len(likely) == 1 and names_a_result(likely[0]) if extras is None else extras == "drop"
    stackable = len(names) > 1 and all(_alike(first, other) for other in decoded.values())
    if stackable and (wanted == _ALL or (wanted is None and not (parts and len(likely) == 1))):
        doubtful = [name for name in names if likely and name not in likely and not wanted]
        dropped = doubtful if extras == "drop" else []
        kept = {name: one for name, one in decoded.items() if name not in dropped}
        notes = dict.fromkeys(note for one in kept.values() for note in one.notes)
        values = np.vstack([one.values for one in kept.values()])
        rest = f", and left out {listed(dropped)}" if dropped else ""
        question = about_extras(f"Are the blocks called {listed(doubtful)} samples?", True)
        choice = Choice(
            _ALL,
            (_ALL, *names),
            (f"Read {len(kept)} blocks as samples{rest}.",),
            (question,) if doubtful and not extras else (),
        )
        return choice, replace(first, values=values, titles=list(kept), notes=list(notes))
    choice = choose(file_name, "block", names, likely, wanted)
    return replace(choice, offered=(_ALL, *names)) if stackable else choice, decoded[choice.name]


def _alike(one: Spectra, other: Spectra) -> bool:
    same_units = (one.axis_unit, one.value_unit) == (other.axis_unit, other.value_unit)
    return same_units and np.array_equal(one.axis, other.axis)


def _blocks(file_name: str, text: str) -> list[Block]:
    blocks: list[Block] = []
    unclosed: list[Block] = []
    label = ""
    for number, raw in enumerate(io.StringIO(text, newline=None), 1):
        line = raw.partition("$$")[0].strip(" \t\n\0\x1a")
        if line.startswith("##"):
            name, _, value = line[2:].partition("=")
            if not name.strip():  # "##=" opens a comment.
                continue
            label = re.sub(r"[\s_/-]", "", name).upper()
            if label == "END":
                del unclosed[-1:]
                continue
            if not unclosed or (label == "TITLE" and "TITLE" in unclosed[-1].labels):
                blocks.append(Block())
                unclosed.append(blocks[-1])
                FILES.check(len(blocks), f"{file_name}, counting each block as a file,")
            _add_label(unclosed[-1], label, value.strip(), number)
        elif line and label in _TABLES:
            unclosed[-1].table.append((number, line))
        elif line and unclosed and unclosed[-1].labels.get(label) == "":
            unclosed[-1].labels[label] = line
    for block in unclosed:
        # Some writers never close the linking block; its count shows that nothing is lost.
        if block.form or len(blocks) <= block.number("BLOCKS", len(blocks)):
            raise Damaged(f"the block {quoted(block.title)} is cut off before its ##END")
    return blocks


def _add_label(block: Block, label: str, value: str, number: int) -> None:
    if label in _TABLES and block.form:
        raise Damaged(f"line {number} opens a second table in one block")
    if label in _DECISIVE and block.labels.get(label, value) != value:
        if "NTUPLES" in block.labels:
            return
        raise Damaged(f"{label} is both {quoted(block.labels[label])} and {quoted(value)}")
    block.labels.setdefault(label, value)
