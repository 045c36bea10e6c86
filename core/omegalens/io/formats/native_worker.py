"""The script that `native.py` runs. To start fast, it imports nothing of omegalens."""

import math
import pickle
import sys
from typing import Any

_PLAIN_CLASSES = ("double", "single", "int", "uint", "logical", "char", "cell", "canonical empty")


class TooLarge(Exception):
    """Carries the number of cells."""


def sheets(path: str, most_cells: int) -> list[tuple[str, int, int, bool]]:
    """Name, height, width and visibility of every sheet that is not empty."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    found = []
    with CalamineWorkbook.from_path(path) as book:
        for entry in book.sheets_metadata:
            if entry.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(entry.name)
                visible = entry.visible == SheetVisibleEnum.Visible
                found.append((entry.name, sheet.height, sheet.width, visible))
    return [entry for entry in found if entry[1]]


def cells(path: str, most_cells: int, name: str) -> tuple[list[list[Any]], list[Any]]:
    """The sheet from A1 on, so that messages give the rows that the user sees, and its merges."""
    from python_calamine import CalamineWorkbook

    with CalamineWorkbook.from_path(path) as book:
        sheet = book.get_sheet_by_name(name)
        _check(math.prod(last + 1 for last in sheet.end or ()), most_cells)
        return sheet.to_python(skip_empty_area=False), sheet.merged_cell_ranges or []


def parquet(path: str, most_cells: int, most_bytes: int) -> tuple[int, Any]:
    """Its unpacked size and, if that is allowed, the table, with its texts as dictionaries."""
    import pyarrow.parquet as pq

    metadata = pq.read_metadata(path)
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    chunks = [group.column(index) for group in groups for index in range(group.num_columns)]
    cells = metadata.num_rows * metadata.num_columns
    _check(max(cells, sum(chunk.num_values for chunk in chunks)), most_cells)
    if (size := sum(chunk.total_uncompressed_size for chunk in chunks)) > most_bytes:
        return size, None
    texts = [leaf.path for leaf in metadata.schema if leaf.physical_type == "BYTE_ARRAY"]
    with pq.ParquetFile(path, read_dictionary=texts, page_checksum_verification=True) as source:
        table = source.read(use_threads=False)
    table.validate(full=True)
    return size, table


def variables(path: str, most_cells: int) -> dict[str, Any]:
    """The variables of a MATLAB file; None for tables, strings and other opaque objects."""
    import pymatreader
    from scipy.io.matlab import matfile_version

    if matfile_version(path)[0] == 2:
        import h5py

        with h5py.File(path) as store:
            opaque = _inspect_hdf5(store, most_cells)
        names = [name for name, _, _ in pymatreader.whosmat(path) if not name.startswith("#")]
        found = pymatreader.read_mat(path, variable_names=names)
        for *parents, name in (place.split("/") for place in opaque):
            holder = found
            for parent in parents:
                holder = holder.get(parent) or {}
            holder[name] = None
        return found
    try:
        declared = pymatreader.whosmat(path)
    except TypeError:  # Opaque objects declare no shape. The cap on memory still holds.
        declared = []
    _check(sum(math.prod(shape) for _, shape, _ in declared), most_cells)
    found = pymatreader.read_mat(path)
    return {name: value for name, value in found.items() if not name.startswith("__")}


def _inspect_hdf5(store: Any, most_cells: int) -> list[str]:
    """Check sizes and links before anything is read, and give the places of opaque objects."""
    import h5py

    links: list[tuple[str, Any]] = []
    store.visititems_links(lambda place, link: links.append((place, link)))
    if not all(isinstance(link, h5py.HardLink) for _, link in links):
        raise ValueError("it links to data elsewhere")
    total, opaque = 0, []
    for place, _ in links:
        item = store[place]
        if isinstance(item, h5py.Dataset):
            if item.external or item.is_virtual:
                raise ValueError("it links to data elsewhere")
            total += item.size
            kind = item.attrs.get("MATLAB_class", b"double").decode()
            if not kind.startswith(_PLAIN_CLASSES) and not place.startswith("#"):
                opaque.append(place)
    _check(total, most_cells)
    return opaque


def _check(count: int, most_cells: int) -> None:
    if count > most_cells:
        raise TooLarge(count)


def _cap_memory(size: int) -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        inherited, _ = resource.getrlimit(resource.RLIMIT_DATA)
        if inherited == resource.RLIM_INFINITY or size < inherited:
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def _main() -> None:
    task, memory, path, *arguments = pickle.load(sys.stdin.buffer)
    _cap_memory(memory)
    try:
        answer = "read", globals()[task](path, *arguments)
    except TooLarge as error:
        answer = "too large", error.args[0]
    except MemoryError:
        sys.exit(1)
    except Exception as error:
        answer = "failed", str(error).replace(path, "the file")
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    _main()
