"""NumPy's npy and npz files. Nothing is unpickled."""

import io
import math
from typing import IO

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.archive import open_document
from omegalens.io.file import File
from omegalens.io.formats.choice import Choice
from omegalens.io.formats.variables import Variable, from_variables
from omegalens.io.limits import CELLS, MEGABYTE, UNPACKED_MB
from omegalens.io.options import ReadOptions
from omegalens.io.tabular import from_frame
from omegalens.wording import quoted


def read_npy(file: File, options: ReadOptions) -> Dataset:
    """One matrix, one vector (a single sample) or one table of records."""
    stream = io.BytesIO(file.content)
    if _declared_cells(file.name, stream, len(file.content)) is None:
        raise _pickled(file.name)
    array = npy.read_array(stream, allow_pickle=False)
    if array.dtype.names:
        return Choice().recorded(from_frame(file.name, pd.DataFrame(array), options), "npy")
    return from_variables(file.name, "npy", {"": Variable(np.squeeze(array))}, options)


def read_npz(file: File, options: ReadOptions) -> Dataset:
    """Named arrays. Those that hold Python objects are left out."""
    variables = {}
    total = 0
    with open_document(file) as archive:
        for member in archive.infolist():
            name = member.filename.removesuffix(".npy")
            with archive.open(member) as stream:
                cells = _declared_cells(file.name, stream, member.file_size)
                if cells is None:
                    if name in (options.target, options.group, options.sample_id, options.sheet):
                        raise _pickled(f"{quoted(name)} in {file.name}")
                    variables[f"{name} (pickled)"] = Variable(None)
                    continue
                total += cells
                CELLS.check(total, file.name)
                variables[name] = Variable(np.squeeze(npy.read_array(stream, allow_pickle=False)))
    return from_variables(file.name, "npz", variables, options)


def _declared_cells(file_name: str, stream: IO[bytes], size: int) -> int | None:
    """Check the header and rewind. None if the array holds Python objects."""
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    stream.seek(0)
    if dtype.hasobject:
        return None
    cells = math.prod(shape) * len(dtype.names or [0])
    CELLS.check(cells, file_name)
    needed = math.prod(shape) * dtype.itemsize
    UNPACKED_MB.check(needed / MEGABYTE, file_name)
    if needed > size:
        raise InputError(
            f"{file_name} is cut off: an array needs {needed:,} bytes and has {size:,}. "
            "Save it again."
        )
    return cells


def _pickled(subject: str) -> InputError:
    return InputError(
        f"{subject} holds pickled Python objects, which are unsafe to open. "
        "Save numbers with astype(float) and text with astype(str)."
    )
