"""Small files of each kind, and the way the tests read them."""

import io
import itertools
import struct
import zipfile

import h5py
import numpy as np
import openpyxl
import scipy.io
import xlwt

from omegalens.io.file import File
from omegalens.io.formats.detect import reader_for
from omegalens.io.options import ReadOptions


def read_bytes(content, name="upload.dat", **options):
    file = File(name, content)
    return reader_for(file)(file, ReadOptions(**options))


def saved(save, *arguments, **keywords):
    stream = io.BytesIO()
    save(stream, *arguments, **keywords)
    return stream.getvalue()


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def xlsx(sheets, far_cell=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if far_cell:
            sheet.cell(*far_cell, 1)
    return saved(book.save)


def xls(sheets, far_cell=None):
    book = xlwt.Workbook()
    for name, rows in sheets.items():
        sheet = book.add_sheet(name)
        for i, row in enumerate(rows):
            for j, cell in enumerate(row):
                sheet.write(i, j, cell)
        if far_cell:
            sheet.write(far_cell[0] - 1, far_cell[1] - 1, 1)
    return saved(book.save)


def ods(sheets, far_cell=None):
    def cell(value):
        if isinstance(value, str):
            text = f"<text:p>{value}</text:p>"
            return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def row(cells, times=1):
        return f'<table:table-row table:number-rows-repeated="{times}">{cells}</table:table-row>'

    far = ""
    if far_cell:
        gap = f'<table:table-cell table:number-columns-repeated="{far_cell[1] - 1}"/>'
        far = row("<table:table-cell/>", far_cell[0]) + row(gap + cell(1))
    tables = "".join(
        f'<table:table table:name="{name}">'
        + "".join(row("".join(map(cell, cells))) for cells in rows)
        + f"{far}</table:table>"
        for name, rows in sheets.items()
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{tables}</office:document-content>",
        }
    )


def mat5(**variables):
    return saved(scipy.io.savemat, variables, do_compression=True)


def mat73(**variables):
    """Arrays, texts, cells and structures. A tuple declares a shape and stores nothing."""
    numbers = itertools.count()

    def put(group, name, value):
        if isinstance(value, dict):
            item, kind = group.create_group(name), "struct"
            for key, field in value.items():
                put(item, key, field)
        elif isinstance(value, tuple):
            item, kind = group.create_dataset(name, value, float, chunks=True), "double"
        elif isinstance(value, str):
            codes = np.array([[ord(letter)] for letter in value], np.uint16)
            item, kind = group.create_dataset(name, data=codes), "char"
        elif value.dtype.kind in "OU":
            store = group.file.require_group("#refs#")
            cells = [put(store, str(next(numbers)), cell).ref for cell in value.T.flat]
            references = np.array(cells, h5py.ref_dtype).reshape(np.atleast_2d(value).T.shape)
            item, kind = group.create_dataset(name, data=references), "cell"
        else:
            item, kind = group.create_dataset(name, data=np.atleast_2d(value).T), "double"
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    stream = io.BytesIO()
    with h5py.File(stream, "w", userblock_size=512) as store:
        for name, value in variables.items():
            put(store, name, value)
    return b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM" + stream.getvalue()[128:]


def spc(rows, exponent=-128, points=None):
    """From 400 to 700 nm. Only the main header holds the exponent of a single spectrum."""
    rows = np.array(rows, "<f4" if exponent == -128 else "<i4")
    flags = 4 if len(rows) > 1 else 0
    fields = (flags, b"K", exponent, points or rows.shape[1], 400, 700, len(rows), 3, 2)
    return struct.pack("<BcxbIddIBB", *fields).ljust(512, b"\0") + b"".join(
        struct.pack("<BbH", 0, exponent if flags else 0, index).ljust(32, b"\0") + row.tobytes()
        for index, row in enumerate(rows)
    )


OPUS_ABSORBANCE, OPUS_SAMPLE, OPUS_BACKGROUND = 0x100F, 0x0407, 0x040B


def opus(spectra, points=None):
    """Blocks by type, from 4000 to 1000 cm⁻¹, stored at half their size."""
    blocks = []
    for kind, values in spectra.items():
        doubles = {b"FXV": 4000, b"LXV": 1000, b"CSF": 2, b"MNY": min(values), b"MXY": max(values)}
        status = struct.pack("<4shhi4shhi", b"DPF", 0, 2, 1, b"NPT", 0, 2, points or len(values))
        status += b"".join(struct.pack("<4shhd", key, 1, 4, v) for key, v in doubles.items())
        status += struct.pack("<4shh4s4shh", b"DXU", 3, 2, b"WN", b"END", 0, 0)
        blocks += [(kind, (np.array(values, "<f4") / 2).tobytes()), (kind | 0x10, status)]
    room = len(blocks) + 2
    start = 24 + 12 * room
    directory = struct.pack("<3i", 0x3400, 3 * room, 24)
    for kind, content in blocks:
        directory += struct.pack("<3i", kind, len(content) // 4, start)
        start += len(content)
    header = b"\x0a\x0a\xfe\xfe" + struct.pack("<d3i", 920622, 24, room, room - 1)
    return header + directory.ljust(12 * room, b"\0") + b"".join(block for _, block in blocks)


def omnic(rows, history=b""):
    """Absorbances from 4000 to 1000 cm⁻¹: an .spa file for one row, an .spg file for more."""
    blocks = []
    for number, row in enumerate(rows):
        header = struct.pack("<4xIB3xB3xff", len(row), 1, 17, 4000, 1000).ljust(208, b"\0")
        blocks += [(107, f"run {number}".encode().ljust(260, b"\0"))]
        blocks += [(3, np.array(row, "<f4").tobytes()), (2, header + history)]
    start, directory = 304 + 16 * (len(blocks) + 1), b""
    for key, content in blocks:
        directory += struct.pack("<BxII6x", key, start, len(content))
        start += len(content)
    top = b"Spectral Data File\r\n".ljust(294, b"\0") + struct.pack("<H8x", len(blocks))
    return top + directory + bytes(16) + b"".join(content for _, content in blocks)


def jcamp(table, points, title="oil", form="XYDATA=(X++(Y..Y))", **labels):
    """One block whose axis is 1, 2, … unless the labels say otherwise."""
    labels = {"XUNITS": "1/CM", "FIRSTX": 1, "LASTX": points, "NPOINTS": points} | labels
    header = "".join(f"##{label}= {value}\n" for label, value in labels.items())
    return f"##TITLE={title}\n##JCAMP-DX=4.24\n{header}##{form}\n{table}\n##END=\n".encode()


def jcamp_table(values, form, per_line):
    """Whole numbers as AFFN, PAC, SQZ, SQZDUP, DIF or DIFDUP."""

    def lettered(value, rising, falling):
        digits = str(abs(value))
        return (rising if value >= 0 else falling)[int(digits[0])] + digits[1:]

    lines = []
    for start in range(0, len(values), per_line):
        row = values[start : start + per_line + ("DIF" in form)]
        tokens = [lettered(value, "@ABCDEFGHI", " abcdefghi") for value in row]
        if form in ("AFFN", "PAC"):
            tokens = [f" {value}" if form == "AFFN" else f"{value:+}" for value in row]
        if "DIF" in form:
            steps = [after - before for before, after in itertools.pairwise(row)]
            tokens[1:] = [lettered(step, "%JKLMNOPQR", " jklmnopqr") for step in steps]
        if "DUP" in form:
            runs = [(token, len(list(run))) for token, run in itertools.groupby(tokens)]
            tokens = [t + (lettered(n, " STUVWXYZs", "") if n > 1 else "") for t, n in runs]
        lines.append(f"{start + 1}{''.join(tokens)}")
    return "\n".join(lines)
