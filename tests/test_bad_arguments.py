from dataclasses import asdict, replace

import numpy as np
import pytest

import omegalens as ol
from omegalens.analysis.prepare.preparation import prepare
from omegalens.analysis.recipe import PreparationSettings, Recipe
from omegalens.examples import load_example
from omegalens.io.file import File

IRIS = load_example("iris")
X, y, OMEGA = IRIS.X, IRIS.y, np.arange(1.0, 5)
CSV = File("t.csv", b"a,b\n1.5,2.5\n3.5,4.5\n")
CALLS = {
    "analyze": lambda X: ol.analyze(replace(IRIS, X=X), ["train", "rank"]).predict(IRIS).margin,
    "held out": lambda X: ol.analyze(IRIS, held_out=replace(IRIS, X=X)).predict(IRIS).margin,
    "prepare": lambda X: prepare(replace(IRIS, X=X), PreparationSettings(), 0).X,
    "predict": lambda X: ol.analyze(IRIS).predict(replace(IRIS, X=X)).margin,
    "GMLVQ": lambda X: ol.GMLVQ().fit(X, y).omega_,
    "MatrixLVQ1": lambda X: ol.MatrixLVQ1(epochs=2).fit(X, y).omega_,
    "transform": lambda Z: ol.GMLVQ().fit(X, y).transform(Z),
    "regularize": lambda X: ol.regularize(X, OMEGA).omega,
    "regularize omega": lambda Z: ol.regularize(X, Z[0]).omega,
    "sensitivity": lambda X: ol.sensitivity(X, OMEGA),
    "standardize": ol.standardize,
    "stationary_matrix": lambda X: ol.stationary_matrix(np.diag(X[0]), 0.1),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_only_magnitudes_that_cannot_be_squared_are_refused(call):
    spoilt = X.copy()
    spoilt[0, 1] = -1e200
    with pytest.raises(ol.InputError, match=r"1e\+200.*too large"):
        call(spoilt)
    with pytest.raises(ol.InputError, match="too small"):
        call(X * 1e-200)
    for factor in (1e-12, 1e12):
        assert np.isfinite(call(X * factor)).all()


def test_one_faint_column_is_not_z_scored():
    with pytest.raises(ol.InputError, match="Feature 3 varies by less"):
        ol.analyze(replace(IRIS, X=X * [1, 1, 1e-200, 1]))


COUNTS = [
    (section, name)
    for section, settings in asdict(Recipe()).items()
    if section != "seed"
    for name, value in settings.items()
    if type(value) is int or name in ("epochs", "rank", "components")
]


@pytest.mark.parametrize(("section", "name"), COUNTS)
def test_a_huge_count_in_a_setting_is_refused(section, name):
    with pytest.raises(ol.InputError, match=name):
        ol.analyze(IRIS, "train", {section: {name: 10**12}})


FUNCTIONS = {
    "analyze": (
        lambda **given: ol.analyze(IRIS, **given),
        "steps settings held_out coefficients n_jobs scheduler progress",
    ),
    "read": (
        lambda **given: ol.read(CSV, **given),
        "target group sample_id ignore features encode orientation header separator decimal "
        "encoding axis_unit",
    ),
    "GMLVQ": (lambda **given: ol.GMLVQ(**given).fit(X, y), " ".join(ol.GMLVQ().get_params())),
    "MatrixLVQ1": (
        lambda **given: ol.MatrixLVQ1(**given).fit(X, y),
        " ".join(ol.MatrixLVQ1().get_params()),
    ),
    "regularize": (
        lambda **given: ol.regularize(X, OMEGA, **given),
        "strength method alpha center offset progress",
    ),
    "sensitivity": (lambda **given: ol.sensitivity(X, OMEGA, **given), "p progress"),
}


@pytest.mark.parametrize(
    ("function", "keyword"),
    [(name, keyword) for name, (_, keywords) in FUNCTIONS.items() for keyword in keywords.split()],
)
def test_a_wrong_type_is_refused(function, keyword):
    for value in (object(), [["x"]], np.array(["x", "y"]), 1j):
        with pytest.raises(ol.InputError):
            FUNCTIONS[function][0](**{keyword: value})


@pytest.mark.parametrize(
    ("function", "keyword", "value"),
    [
        ("analyze", "steps", None),
        ("analyze", "held_out", "x.csv"),
        ("analyze", "n_jobs", 10**12),
        ("read", "header", 10**12),
        *(("GMLVQ", name, 10**12) for name in ("max_iter", "rank", "prototypes_per_class")),
        *(("MatrixLVQ1", name, 10**12) for name in ("epochs", "prototypes_per_class")),
    ],
)
def test_a_bad_argument_is_named(function, keyword, value):
    with pytest.raises(ol.InputError, match=keyword):
        FUNCTIONS[function][0](**{keyword: value})


@pytest.mark.parametrize("path", ["x" * 300, "x/" * 3000, "a\0b", "~no such user/x", "", None, 3])
def test_an_unusable_path_is_refused(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record = ol.analyze(IRIS)
    for call in (ol.read, ol.load, record.predict, record.save, record.report):
        with pytest.raises(ol.InputError):
            call(path)
    assert not list(tmp_path.iterdir())


def test_the_longest_name_can_be_written(tmp_path):
    ol.analyze(IRIS).save(path := tmp_path / ("x" * 255))
    assert ol.load(path).data.fingerprint == IRIS.fingerprint
