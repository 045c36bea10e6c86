import pytest

from omegalens import InputError, read
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_new_samples
from omegalens.io.tables.decoding import decode

WESTERN = ["µg,b", "Größe,Maß", "T (°C),cm²", "año,niño", "cm-¹,Å", "température,qualité"]
WESTERN += ["µg/l,b", "°C,b", "température,b", "año,b", "côté,b", "Größe,b"]
UTFS = ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize("rows", [2, 2000])
@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        *((header, "cp1252") for header in WESTERN),
        *((header, "utf-8") for header in ("küçük,büyük", "cm⁻¹,cm⁻¹")),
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
    with pytest.raises(InputError, match=r"text where a number belongs.*taken for cp1252"):
        read(file)


def test_padding_is_left_out():
    content = b"a,b\n" + b"1.25,oak\n" * 30 + b"2,y\0\0\0\n\x1a\0"
    assert decode(File("a.csv", content), None)[0] == b"a,b\n" + b"1.25,oak\n" * 30 + b"2,y\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("rows", [2, 10, 30_000])
@pytest.mark.parametrize("header", ["k,a", "é,à", "类别,值", "Δ,‰"])
def test_a_typographic_minus_does_not_mislead(header, rows, encoding):
    data = read(File("a.csv", (header + "\nill,−1.5" * rows).encode(encoding)))
    assert (data.feature_names, set(data.X[:, 0])) == ((header.split(",")[1],), {-1.5})
    assert not data.questions


@pytest.mark.parametrize(
    ("word", "encoding"), [("Größe", "cp1252"), ("Białko", "cp1250"), ("Белок", "cp1251")]
)
@pytest.mark.parametrize(
    "text",
    [
        "k,{}\np,1.5\nq,2",
        "k,a\n{},1.5\nq,2",
        "@relation r\n@attribute k string\n@attribute {} real\n@data\np,1.5\nq,2",
    ],
)
def test_a_code_page_is_a_question_that_shows_each_spelling(text, word, encoding):
    file = File("a.csv", text.format(word).encode(encoding))
    (question,) = read(file, "k").questions
    assert word.encode(encoding).decode("cp1252") in question.text
    (answer,) = (
        page
        for label, page in question.answers.items()
        if label.endswith(word) and page == encoding
    )
    data = read(file, "k", encoding=answer)
    assert (word in (*data.feature_names, *data.y), data.questions) == (True, ())


def test_a_code_page_that_changes_no_name_is_no_question():
    assert not read(File("a.csv", "At 20 °C\n\na,b\n1.5,2\n3,4".encode("cp1252"))).questions


def test_a_table_of_reference_values_has_the_encoding_too():
    files = [File(f"{k}.csv", b"nm,abs\n400,0.1\n402,0.3\n404,0.2") for k in "ab"]
    files.append(File("values.csv", "file,Белок\na,1.5\nb,2.5".encode("cp1251")))
    assert [question.option for question in read(files).questions] == ["encoding"]
    assert read(files, "Белок", encoding="cp1251").y.tolist() == [1.5, 2.5]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8"])
def test_new_samples_take_the_first_code_page_unless_they_are_utf_8(encoding):
    first = ReadOptions(encoding="cp1251", expected=("Белок", "b"))
    file = File("new.csv", "Белок,b\n1.5,2\n3,4".encode(encoding))
    assert read_new_samples(file, first, ReadOptions()).feature_names == first.expected


def test_no_match_names_the_cure():
    with pytest.raises(InputError, match=r"encoding.*CSV UTF-8"):
        decode(File("a.csv", b"\x81\x98\xff"), None)
