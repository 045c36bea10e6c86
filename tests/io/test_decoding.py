import pytest

from omegalens import InputError, read
from omegalens.io.file import File
from omegalens.io.tables.decoding import decode

WESTERN = ["µg,b", "Größe,Maß", "T (°C),cm²", "año,niño", "cm-¹,Å", "température,qualité"]
WESTERN += ["µg/l,b", "°C,b", "température,b", "año,b", "côté,b", "Größe,b"]
CYRILLIC = ["длина,масса", "Образец,Белок", "sample name,the class,Длина волны"]
UTFS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("rows", [2, 2000])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((header, "cp1252") for header in WESTERN),
        *((header, "utf-8") for header in ("küçük,büyük", "cm⁻¹,cm⁻¹")),
        *((header, "kz1048") for header in CYRILLIC),
        *((header, name) for header in ("a,b", "côté,µg/l", "λ/nm,b", "вес,b") for name in UTFS),
    ],
)
def test_a_few_letters_above_many_numbers_tell_the_encoding(header, encoding, rows):
    text = header + "\n" + "".join(f"{0.37 * k:.2f},{k % 7}\n" for k in range(rows))
    assert decode(File("a.csv", text.encode(encoding)), None) == (text.encode(), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_letter_in_the_last_line_counts(encoding):
    text = "a,kind\n" + "1.5,red\n" * 20_000 + "2.5,rosé\n"
    assert decode(File("a.csv", text.encode(encoding)), None) == (text.encode(), encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["°C", "µg/l", "±SD", "été", "Größe", "½"])
@pytest.mark.parametrize("top", ['"","a","b","c"', ",,,,,,,,,,,,", "#" * 20, "-1;-2;-3"])
def test_signs_at_the_top_do_not_mislead(top, word, encoding):
    # Only an even number of bytes could pass for UTF-16.
    for end in ("", "\n"):
        text = f"{top}\n" + f"1.25,{word}\n3.5,plain\n" * 20 + end
        assert decode(File("a.csv", text.encode(encoding)), None) == (text.encode(), encoding)


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("spelling", ["{:.0f}", "{:+.3f}", "{:.2e}", '"{:.1f}"'])
def test_plain_numbers_are_not_taken_for_utf_16(spelling, separator):
    rows = (separator.join(spelling.format(-k * j / 7) for j in (1, 3)) for k in range(40))
    text = "\n".join(rows)
    content = (text + "\n" * (len(text) % 2)).encode()
    assert decode(File("a.csv", content), None) == (content, "utf-8")


def test_an_error_that_may_come_from_the_guess_names_it():
    file = File("a.csv", "kind,a\nplain,−1.5\nplain,2.5\nother,3\nother,4\n".encode() + b"\xe9,5")
    with pytest.raises(InputError, match=r"text where a number belongs.*taken for (cp1252|kz1048)"):
        read(file)


def test_padding_is_not_taken_for_utf_16():
    content = b"a,b\n1,x\0\0\0\n2,y\0\0\0\n\x1a\0"
    assert decode(File("a.csv", content), None) == (b"a,b\n1,x\n2,y\n", "utf-8")


def test_russian_in_cp1251_is_read_with_a_note():
    data = read(File("a.csv", "Образец №,Белок (°C)\n1.5,2\n3.5,4\n".encode("cp1251")))
    assert data.feature_names == ("Образец №", "Белок (°C)")
    assert data.notes[0] == "The text is read as kz1048. If letters look wrong, set the encoding."


def test_no_match_names_the_cure():
    with pytest.raises(InputError, match="encoding="):
        decode(File("a.csv", b"\x81\x98\xff"), None)
