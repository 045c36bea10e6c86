"""ARFF, GEO series matrices, gzip and merged cells."""

import gzip
import random
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import xlwt
from numpy.testing import assert_array_equal

from omegalens import InputError, read
from omegalens.io.file import File
from tests.io.formats.writers import omnic, saved, zipped

SMALL = Path(__file__).parents[1] / "small"
ARFF = r"""% a remark
@relation 'two trees'
@attribute name string
@Attribute 'leaf length' NUMERIC
@attribute	width	real
@attribute kind{'red oak',Föhre, NA}
@DATA
'it\'s, 5%', 1.5, ?, Föhre % a remark
"b",2,3,'red oak'

{0 c, 2 4}
d,5,6,?
e,7,8,NA
"""
GEO = """!Series_title\t"A study"
!Sample_title\t"one"\t"two"\t"three"
!Sample_characteristics_ch1\t"status: ill"\t"age: 50"\t"status: well"
!Sample_characteristics_ch1\t"age: 40"\t""\t"age: 60"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"\t"GSM3"
{}!series_matrix_table_end
"""


def test_arff_with_quotes_gaps_and_sparse_rows():
    data = read(File("a", ARFF.encode()), target="kind", encoding="utf-8")
    assert_array_equal(data.X, [[1.5, np.nan], [2, 3], [0, 4], [5, 6], [7, 8]])
    assert data.y.tolist() == ["Föhre", "red oak", "red oak", "", "NA"]
    assert (data.sample_ids[0], data.feature_names) == ("it's, 5%", ("leaf length", "width"))
    with pytest.raises(InputError, match="line 14 has 5 values for 4 attributes"):
        read(File("a", f"{ARFF}f,1,2,3,NA".encode()))


def test_geo_characteristics_go_by_name_and_numbered_probes_are_no_axis():
    probes = "".join(f"{7892501 + k}\t{k}.5\t{k % 3}\tnull\n" for k in range(30))
    file = File("GSE1_series_matrix.txt.gz", gzip.compress(GEO.format(probes).encode()))
    data = read(file, target="status")
    assert (data.X.shape, data.axis, data.feature_names[0]) == ((3, 30), None, "7892501")
    assert_array_equal(data.X[:, 1], [1.5, 1, np.nan])
    assert (data.y.tolist(), data.metadata["age"].tolist()) == (["ill", "", "well"], [40, 50, 60])
    assert data.sample_ids.tolist() == ["GSM1", "GSM2", "GSM3"]
    with pytest.raises(InputError, match=r"GEO.*supplementary file"):
        read(File("a", GEO.format("").encode()))


def test_gzip_alone_among_files_and_in_a_zip():
    packed = {
        f"{n}.csv.gz": gzip.compress(f"nm,v\n400,{k}\n402,5\n".encode()) for k, n in enumerate("ab")
    }
    reference = File("fat.csv", b"file,fat\nb.csv,7\na.csv,9\n")
    for files in ([*map(File, packed, packed.values())], [File("all.zip", zipped(packed))]):
        data = read([*files, reference], target="fat")
        assert (data.X.tolist(), data.y.tolist()) == ([[0, 5], [1, 5]], [9, 7])
    with pytest.raises(InputError, match="cut short"):
        read(File("a.gz", packed["a.csv.gz"][:-5]))


def test_gzip_stays_within_the_unpacked_limit(monkeypatch):
    monkeypatch.setenv("OMEGALENS_UNPACKED_MB", "2")
    each = gzip.compress(b"1,2\n" * 400_000)
    for files in ([File("a.gz", each * 500)], [File("a.gz", each), File("b.gz", each)]):
        with pytest.raises(InputError, match=r"at least [34] MB.*OMEGALENS_UNPACKED_MB"):
            read(files)


ROWS = [["A title"], ["id", "kind", "a", "b"], ["s1", "ill", 1, 2], ["s2", "", 3, ""]]
ROWS += [["s3", "well", 5, 6], ["s4", "", 7, 8]]
MERGES = [(0, 0, 0, 3), (2, 3, 1, 1), (2, 3, 3, 3)]


def merged_xlsx():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    for top, bottom, left, right in MERGES:
        book.active.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    return saved(book.save)


def merged_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a", cell_overwrite_ok=True)
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            sheet.write(i, j, cell)
    for merge in MERGES:
        sheet.merge(*merge)
    return saved(book.save)


def merged_ods():
    spans = {
        (top, left): f'table:number-rows-spanned="{bottom - top + 1}" '
        f'table:number-columns-spanned="{right - left + 1}"'
        for top, bottom, left, right in MERGES
    }

    def cell(i, j, value):
        kind = f'{spans.get((i, j), "")} office:value-type="string"'
        filled = f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"
        return filled if value else "<table:covered-table-cell />"

    rows = ("".join(cell(i, *each) for each in enumerate(row)) for i, row in enumerate(ROWS))
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    table = f'<table:table table:name="a &amp; b">{body}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


@pytest.mark.parametrize("write", [merged_xlsx, merged_xls, merged_ods])
def test_merged_cells_hold_their_value_throughout_and_empty_ones_stay_empty(write):
    data = read(File("a", write()), target="kind")
    assert data.X.tolist() == [[1, 2], [3, 2], [5, 6], [7, 8]]
    assert data.y.tolist() == ["ill", "ill", "well", ""]
    assert "2 merged ranges" in data.notes[0]


@pytest.mark.filterwarnings("error")
def test_damage_is_read_or_refused():
    pick = random.Random(0)
    names = ["trees.arff", "geo_series_matrix.txt", "packed.csv.gz", "long_format_map.txt"]
    for whole in [ARFF.encode(), omnic([[1, 2, 3]]), *((SMALL / n).read_bytes() for n in names)]:
        for _ in range(25):
            content = bytearray(whole)
            for _ in range(pick.randint(1, 4)):
                content[pick.randrange(len(content))] = pick.choice(b"\0\xff\n\t,'\"{}9")
            try:
                data = read(File("a", bytes(content)))
            except InputError:
                continue
            assert data.X.shape[1] == len(set(data.feature_names))
