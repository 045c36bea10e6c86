import pytest

from omegalens.io.file import File
from omegalens.io.tables.decoding import decode

WESTERN = ["µg,b", "Größe,Maß", "T (°C),cm²", "año,niño", "cm-¹,Å", "température,qualité"]
CYRILLIC = ["длина,масса", "Образец,Белок"]
UNICODE = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("rows", [2, 2000])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((header, "cp1252") for header in WESTERN),
        *((header, "cp1251") for header in CYRILLIC),
        *((header, name) for header in ("a,b", "é,è", "λ/nm,Δ", "вес,b") for name in UNICODE),
    ],
)
def test_a_few_letters_above_many_numbers_tell_the_encoding(header, encoding, rows):
    text = header + "\n" + "".join(f"{0.37 * k:.2f},{k % 7}\n" for k in range(rows))
    assert decode(File("a.csv", text.encode(encoding)), None) == (text.encode(), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_in_the_last_line_counts(encoding):
    text = "a,kind\n" + "1.5,red\n" * 20_000 + "2.5,rosé\n"
    assert decode(File("a.csv", text.encode(encoding)), None) == (text.encode(), encoding)


def test_padding_is_not_taken_for_utf_16():
    content = b"a,b\n1,x\0\0\0\n2,y\0\0\0\n\x1a\0"
    assert decode(File("a.csv", content), None) == (b"a,b\n1,x\n2,y\n", "utf-8")
