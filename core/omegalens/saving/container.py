"""The `.omegalens` file: a ZIP archive of one JSON manifest and NumPy arrays, with no pickle."""

import io
import json
import math
import os
import secrets
import zipfile
from contextlib import suppress
from functools import cache, partial
from importlib.metadata import version

import numpy as np

from omegalens.arrays import Labels
from omegalens.errors import InputError
from omegalens.io import archive
from omegalens.io.file import File, FileOrPath, checked_path, load_files
from omegalens.io.limits import FILES, MEGABYTE, UNPACKED_MB
from omegalens.present.steps import STEPS, tables
from omegalens.saving.codec import VERSION, Encoder, decoded, parsed
from omegalens.saving.lengths import check_lengths, count_items
from omegalens.saving.migrations import check_version, migrate_analysis
from omegalens.saving.saved import Saved

_MANIFEST = "manifest.json"
_FORMAT = "omegalens analysis"
_ENTRY_BYTES = 512  # more than the headers of an entry and of its array


class _SizeEstimator(Encoder):
    """Does not look for arrays of equal content, so it is quick and can only overstate the size."""

    def _identity(self, array: Labels) -> object:
        return "array", id(array)


def check_size(saved: Saved) -> None:
    """Raise unless the file would be within the limits that opening it has."""
    encoder = _SizeEstimator()
    size = len(_manifest(saved, encoder)) + sum(a.nbytes + _ENTRY_BYTES for a in encoder.arrays)
    # Packing adds a little to what cannot be compressed.
    UNPACKED_MB.check(1.001 * size / MEGABYTE, "The analysis")
    FILES.check((len(encoder.arrays) + 1) / 2, "The analysis")  # as `archive.open_zip` counts


def _manifest(saved: Saved, encoder: Encoder) -> str:
    encoder.encode(saved)
    manifest = {
        "format": _FORMAT,
        "version": VERSION,
        "written by": version("omegalens"),
        "shapes": [array.shape for array in encoder.arrays],
        "items": count_items(encoder.objects),
        "objects": encoder.objects,
    }
    return json.dumps(manifest, allow_nan=False)


def to_bytes(saved: Saved) -> bytes:
    encoder, buffer = Encoder(), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr(_MANIFEST, _manifest(saved, encoder))
        for place, array in enumerate(encoder.arrays):
            with packed.open(f"arrays/{place}.npy", "w", force_zip64=True) as stream:
                np.lib.format.write_array(stream, array, version=(1, 0), allow_pickle=False)
    return buffer.getvalue()


def read(path: FileOrPath) -> Saved:
    """A saved file is larger than its data's was, so only the limit for archives applies."""
    return from_bytes(load_files(path, UNPACKED_MB)[0])


def from_bytes(file: File) -> Saved:
    not_ours = InputError(f"{file.name} is no saved analysis. Choose a file that omegalens saved.")
    if not archive.is_zip(file):
        raise not_ours
    packed = archive.open_zip(file)
    if _MANIFEST not in packed.namelist():
        raise not_ours

    def content(name: str) -> bytes:
        return archive.member(packed, packed.getinfo(name), file)

    try:
        manifest = json.loads(content(_MANIFEST))
        if manifest.get("format") != _FORMAT:
            raise not_ours
        check_version(manifest["version"], file.name)
        array = cache(lambda place: _array(content(f"arrays/{place}.npy")))
        for place, shape in enumerate(manifest["shapes"] if manifest["version"] > 1 else ()):
            if list(array(place).shape) != shape:
                raise ValueError(f"array {place} has the shape {array(place).shape}, not {shape}")
        objects = parsed(manifest["objects"], array)
        if manifest["version"] > 2 and count_items(manifest["objects"]) != manifest["items"]:
            raise ValueError("a list has the wrong length")
        migrate_analysis(objects, manifest["version"])
        if manifest["version"] <= 2:
            check_lengths(objects)
        return _checked(decoded(objects[-1], "analysis", {}))
    except Exception as error:  # a damaged file can raise any error, and the cure is the same
        raise _damaged(file, error) from error


def write_atomically(path: str | os.PathLike[str], content: bytes, mode: int = 0o666) -> None:
    """A reader finds the old file or the whole new one, never a part."""
    target = checked_path(path)
    temporary = target.parent / f".{target.name[:40]}.{secrets.token_hex(4)}.part"
    try:
        with open(temporary, "xb", opener=partial(os.open, mode=mode)) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {target!s:.200}: {error.strerror}. Choose another name or place."
        ) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _array(content: bytes) -> Labels:
    """Unlike `numpy.load`, this never sets aside more memory than the bytes that are there."""
    stream = io.BytesIO(content)
    np.lib.format.read_magic(stream)
    shape, is_fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    if dtype.kind not in "biufU":
        raise ValueError(f"an array holds {dtype}")
    if min(shape, default=0) < 0:
        raise ValueError(f"an array has the shape {shape}")
    flat = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
    return flat.reshape(shape, order="F" if is_fortran else "C").copy(order="K")


def _checked(saved: Saved) -> Saved:
    if not set(saved.steps) <= set(STEPS):
        raise ValueError("it holds no analysis")
    for table in saved.tables.values():
        table.frame()
    if analysis := saved.analysis():
        tables(analysis)  # touches every result
    return saved


def _damaged(file: File, error: Exception) -> InputError:
    if isinstance(error, InputError) and str(error).startswith(file.name):
        return error
    return InputError(f"{file.name} is damaged ({error!s:.120}). Use another copy of it.")
