"""Bruker OPUS files."""

import struct
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.formats.choice import choose, numbered_if_repeated
from omegalens.io.formats.instrument import Spectra, from_spectra
from omegalens.io.limits import CELLS, MEGABYTE, UNPACKED_MB
from omegalens.io.options import Ambiguous, ReadOptions
from omegalens.wording import counted, listed

# Absorbance, transmittance, Kubelka-Munk, Raman, emission, reflectance and their kin.
_RESULTS = frozenset({"a", "t", "km", "ra", "e", "r", "logr", "atr", "pas", "arit", "aria"})
_AXIS_UNITS = {"WN": "cm⁻¹", "MI": "µm", "NM": "nm", "MIN": "min"}


def read_opus(file: File, options: ReadOptions) -> Dataset:
    """The result spectrum, else the sample's single channel; never the background unasked."""
    import brukeropus

    _check_directory(file)
    with tempfile.TemporaryDirectory() as folder, np.errstate(all="ignore"):
        path = Path(folder, "spectrum.0")  # brukeropus reads only from a path.
        path.write_bytes(file.content)
        opus = brukeropus.read_opus(str(path))
    found = list(opus.iter_all_data())
    if not found:
        raise InputError(f"{file.name} holds no readable spectrum. Save it again in OPUS.")
    # OPUS keeps a block's earlier state, as from before atmospheric compensation. brukeropus lists
    # the latest first.
    blocks, kinds, seen = {}, {}, Counter[str]()
    for block in found:
        earlier = seen[block.label]
        name = f"{block.label} (earlier {earlier})" if earlier else block.label
        blocks[name], kinds[name] = block, "" if earlier else block.key.partition("_")[0]
        seen[block.label] += 1
    by_place = dict(zip(numbered_if_repeated(b.label for b in found), blocks, strict=True))
    likely = [name for name in blocks if kinds[name] in _RESULTS]
    if not likely and not opus.parse_error_blocks:
        likely = [name for name in blocks if kinds[name] in ("sm", "rasm")]
    if not likely and options.sheet is None:
        raise Ambiguous(
            f"{file.name} holds no sample spectrum, only a background or raw data. "
            f"Leave it out, or set sheet to one of {listed(list(blocks))}.",
            "sheet",
            list(blocks),
        )
    choice = choose(
        file.name,
        "block",
        list(blocks),
        likely,
        options.sheet and by_place.get(options.sheet, options.sheet),
    )
    block = blocks[choice.name]
    values = np.atleast_2d(block.y)
    CELLS.check(values.size, file.name)
    if values.shape[1] != len(block.x):
        raise InputError(
            f"{file.name} is damaged: it promises {len(block.x)} points "
            f"and holds {values.shape[1]}. Save it again in OPUS."
        )
    notes = []
    if unread := len(opus.unmatched_data_blocks) + len(opus.parse_error_blocks):
        notes.append(f"Left out {counted(unread, 'block')} without a readable spectrum.")
    if block.key in opus.series_keys:
        # brukeropus scales only single spectra. A series has one factor, or one for each.
        values = values * np.reshape(block.params.csf, (-1, 1))
    unit = _AXIS_UNITS.get(block.params.dxu, "")
    spectra = Spectra(values, block.x, unit, block.label.lower(), notes=notes)
    return choice.recorded(from_spectra(file.name, spectra, options), "Bruker OPUS")


def _check_directory(file: File) -> None:
    """brukeropus trusts the sizes in the file, and skips what is cut off."""
    content = file.content
    start, room = struct.unpack_from("<II", content, 12)
    total = 0
    for _, words, offset in struct.iter_unpack("<III", content[start : start + 12 * room]):
        if not offset:
            break
        end = offset + 4 * words
        if end > len(content):
            raise InputError(
                f"{file.name} is cut off: a block ends at byte {end:,}, "
                f"and the file has {len(content):,}. Copy or save it again."
            )
        total += 4 * words
    UNPACKED_MB.check(total / MEGABYTE, file.name)
    # The parameter NPT, a 32-bit integer, sets the length of the axis.
    for after in content.split(b"NPT\0\0\0\x02\0")[1:]:
        CELLS.check(int.from_bytes(after[:4], "little"), file.name)
