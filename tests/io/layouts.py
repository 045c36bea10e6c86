"""Known data written in each layout that the reader tells apart, varied by a seed."""

import csv
import io
import random
from dataclasses import dataclass

import numpy as np

CLASSES = [["case", "control"], ["n", "y"], ["PD", "PR", "SD"], ["M", "F"], ["wt/wt", "wt/ko"]]
UNITS = ["y", "µg/24h", "mmHg", "10^9/L", "kg/m²", "ml/min/1.73m²", "%", "score", "mg/dl", "x10E3"]
TYPES = [("str", "float"), ("<chr>", "<dbl>"), ("d", "c"), ("VARCHAR(20)", "DECIMAL(5,2)")]
NAMES = ["alanine", "citrate", "glucose", "lactate", "serine", "urea", "valine", "taurine", "NAD"]
PEOPLE = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gil", "Hal", "Ida", "Jo", "Kai", "Lu", "Mo", "Ned"]


@dataclass
class Case:
    rows: list
    X: np.ndarray
    y: list | None = None
    axis: np.ndarray | None = None
    names: list | None = None
    target: str | None = None


def text_of(rows, seed):
    pick, text = random.Random(seed), io.StringIO()
    separator, decimal = pick.choice([",.", ";,", "\t.", "\t,"])

    def spelt(cell):
        if not isinstance(cell, float):
            return cell
        return "NA" if np.isnan(cell) else f"{cell:.10g}".replace(".", decimal)

    titles = pick.choice([[], [], [["Trial 7"], []], [["Exported today"]]])
    csv.writer(text, delimiter=separator).writerows(titles + [map(spelt, row) for row in rows])
    return text.getvalue()


def _table(seed, fewest=2):
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    height, width = pick.randint(6, 14), pick.randint(fewest, 9)
    X = np.round(rng.lognormal(size=(height, width)) * 10.0 ** rng.integers(0, 4, width), 2)
    classes = pick.choice(CLASSES)
    y = [classes[row % len(classes)] for row in range(height)]
    ids = pick.choice([[f"P{row}" for row in range(height)], PEOPLE[:height]])
    rows = [[name, label, *values] for name, label, values in zip(ids, y, X, strict=True)]
    header = [pick.choice(["patient", "Sample", "code"]), pick.choice(["group", "arm"])]
    return pick, Case([header + NAMES[:width], *rows], X, y, None, NAMES[:width], header[1])


def _spectra(seed, count, points, even=None):
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    even = pick.random() < 0.5 if even is None else even
    steps = np.full(points, 2.5) if even else rng.uniform(0.05, 1.5, points)
    axis = np.round(pick.choice([200, 1700]) + np.cumsum(steps), 2)[:: pick.choice([1, -1])]
    centres = rng.uniform(0.2, 0.8, (count, 1))
    peaks = np.exp(-(((np.linspace(0, 1, points) - centres) / 0.08) ** 2))
    return pick, axis, np.round(200 + 500 * peaks + rng.normal(size=peaks.shape) * 3, 1)


def plain(seed):
    """It may be sorted, or lack its header or its names: none of that makes it anything else."""
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    height, width = pick.choice([8, 30, 150]), pick.randint(3, 6)
    X = rng.normal(size=(height, 1)) * pick.choice([0, 3]) + rng.normal(size=(height, width))
    X = np.round(X * pick.choice([1, 50]) + pick.choice([0, 500]), pick.choice([1, 2]))
    X = X[np.argsort(X[:, pick.choice([0, 1])])]
    rows = [list(values) for values in X]
    if pick.random() < 0.5:
        rows = [[*row, label] for row, label in zip(rows, "ab" * height, strict=False)]
    header = [*NAMES[:width], "kind"][: len(rows[0])]
    return Case([header, *rows] if pick.random() < 0.6 else rows, X)


def second_header_row(seed):
    pick, case = _table(seed)
    width = len(case.names)
    text, number = pick.choice(TYPES)
    units = [pick.choice(["", "unit", "-"]), "", *pick.choices(UNITS, k=width)]
    units[pick.randrange(3, len(units))] = pick.choice(["", "-", "mg"])
    types = [text, text, *[number] * width]
    case.rows[1:1] = pick.choice([[units], [types], [units, types], [types, units]])
    return case


def gaps_in_the_first_row(seed):
    pick, case = _table(seed)
    width = len(case.names)
    for column in pick.sample(range(width), pick.randint(1, width)):
        case.X[0, column], case.rows[1][2 + column] = np.nan, pick.choice(["", "NA", "<LOD"])
    if pick.random() < 0.5:
        case.rows = [row[1:] for row in case.rows]
    return case


def masses_as_names(seed):
    pick, case = _table(seed, fewest=4)
    masses = [round(pick.uniform(80, 900), 3) + 0.0001 for _ in case.names]
    masses[:3] = sorted(masses[:3])[1:] + sorted(masses[:3])[:1]
    case.rows[0][2:], case.names = masses, None
    return case


def summary_rows(seed):
    pick, case = _table(seed, fewest=3)
    known = {"Mean": np.mean, "Total": np.sum, "Max": np.max, "Median": np.median}
    known |= {"SD": lambda X, axis: X.std(axis, ddof=1), "Moyenne": np.mean}
    for name in pick.sample(list(known), pick.randint(1, 3)):
        case.rows.append([name, "", *np.round(known[name](case.X, 0), 2)])
    return case


def a_sample_called_like_a_summary(seed):
    pick, case = _table(seed)
    place = pick.choice([0, 1])
    case.rows[-1][place] = pick.choice(["Max", "Min", "SD", "Total", "Count"])
    case.y[-1] = case.rows[-1][1]
    case.X[-1] = case.rows[-1][2:] = np.round(case.X[:-1].mean(axis=0) * 0.9, 2)
    return case


def features_in_rows(seed):
    pick, case = _table(seed, fewest=4)
    case.rows[0][0] = pick.choice(["Sample", "", "gene"])
    rows = [list(row) for row in zip(*case.rows, strict=True)]
    if pick.random() < 0.3:
        about = ["pathway", "", *(f"path {pick.choice('ab')}" for _ in case.names)]
        rows = [[row[0], text, *row[1:]] for row, text in zip(rows, about, strict=True)]
    rows.insert(pick.choice([0, 1, 1, len(rows)]), rows.pop(1))
    case.rows = rows
    return case


def names_in_the_last_column(seed):
    pick, case = _table(seed, fewest=4)
    case.rows[0][:2] = pick.choice(["Sample", "", "gene"]), "class"
    case.rows, case.target = [row[::-1] for row in zip(*case.rows, strict=True)], "class"
    case.X, case.y = case.X[::-1], case.y[::-1]
    return case


def repeated_genes(seed):
    pick, case = _table(seed, fewest=6)
    genes = sorted(pick.choices(["EGFR", "MYC", "TP53"], k=len(case.names)))
    case.rows[0] = [pick.choice(["Name", "", "gene"]), case.target, *genes]
    case.rows = [list(row) for row in zip(*case.rows, strict=True)]
    turns = [genes[:place].count(gene) + 1 for place, gene in enumerate(genes)]
    case.names = [f"{g} ({turn})" if turn > 1 else g for g, turn in zip(genes, turns, strict=True)]
    return case


def axis_in_the_last_column(seed):
    pick, axis, X = _spectra(seed, count := random.Random(seed).randint(2, 6), 60, even=True)
    header = [*PEOPLE[:count], pick.choice(["", "nm", "Wavenumber"])]
    return Case([header, *map(list, np.vstack([X, axis]).T)], X, axis=axis)


def long(seed):
    pick, axis, X = _spectra(seed, count := random.Random(seed).randint(2, 6), 40)
    y = ["ab"[sample % 2] for sample in range(count)]
    keys, header = pick.choice(
        [
            ([[2.5 * k] for k in range(count)], []),
            ([[k // 2 * 5.0, k % 2 * 5.0] for k in range(count)], []),
            ([[k // 2 * 5.0, k % 2 * 5.0] for k in range(count)], ["X", "Y", "Wave", "Intensity"]),
            ([[f"s{k}", y[k]] for k in range(count)], ["sample", "kind", "wavelength", "abs"]),
            ([[k + 1] for k in range(count)], ["sample", "position", "value"]),
            ([[PEOPLE[k]] for k in range(count)], ["who", "x", "y"]),
        ]
    )
    points = [(k, j) for k in range(count) for j in range(len(axis))]
    if pick.random() < 0.3:
        points.sort(key=lambda point: point[1])
    rows = [[*keys[k], axis[j], X[k, j]] for k, j in points]
    labelled = {"y": y, "target": "kind"} if "kind" in header else {}
    return Case([header, *rows] if header else rows, X, axis=axis, **labelled)


def bare_spectra(seed):
    count = random.Random(seed).choice([1, 1, 3])
    pick, axis, X = _spectra(seed, count, 60 * random.Random(seed).randint(1, 4))
    if count == 1 and pick.random() < 0.5:
        X = np.round(np.random.default_rng(seed).normal(1800, 30, X.shape), 1)
    return Case([list(row) for row in np.vstack([axis, X]).T], X, axis=axis)


def repeated_positions(seed):
    pick, axis, X = _spectra(seed, 3, 30, even=True)
    places = sorted([*range(30), *pick.sample(range(30), pick.randint(1, 6))])
    rows = [["Wavelength", *axis[places]], *([f"s{k}", *X[k, places]] for k in range(3))]
    turned = [list(row) for row in zip(*rows, strict=True)]
    return Case(pick.choice([rows, turned]), X, axis=axis)


def result_beside_its_references(seed):
    pick, axis, (sample, reference) = _spectra(seed, 2, 50, even=True)
    dark = np.round(np.random.default_rng(seed).normal(50, 3, 50), 1)
    ratio = (sample - dark) / (reference - dark)
    header, columns = pick.choice(
        [
            (["W", "D", "R", "S", "P"], [dark, reference, sample, 100 * ratio]),
            (["nm", "a", "b", "c", "d"], [sample, dark, reference, -np.log10(ratio)]),
            (["Wvl", "DN (Ref.)", "DN (Target)", "%"], [reference, sample, sample / reference]),
            ([], [reference, sample, 100 * sample / reference]),
        ]
    )
    rows = [list(row) for row in np.round([axis, *columns], 4).T]
    return Case([header, *rows] if header else rows, np.round(columns[-1:], 4), axis=axis)


def samples_called_like_references(seed):
    pick, axis, X = _spectra(seed, 3, 30, even=True)
    names = [*pick.sample(["dark", "white", "Reference", "blank"], 2), pick.choice(["milk", "A1"])]
    pick.shuffle(names)
    return Case([["nm", *names], *map(list, np.vstack([axis, X]).T)], X, axis=axis)


def positions_in_several_spellings(seed):
    pick, _, X = _spectra(seed, 4, 40)
    start, step, unit = pick.choice([(960, 2, "cm-1"), (1040, -2.5, " nm"), (-1, 0.25, "ppm")])
    axis, spelling = start + step * np.arange(40), pick.choice(["{:.5e}", "{:.4E}", "{:,.2f}"])
    names = [(spelling if x > 1000 else "{:.4f}").format(x) + unit for x in axis]
    if spelling == "{:,.2f}":
        names = [name.replace(",", " ") for name in names]
    return Case([["fat", *names], *([k + 0.5, *x] for k, x in enumerate(X))], X, axis=axis)


def peak_table(seed):
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    peaks, count = pick.choice([6, 25, 120]), pick.randint(4, 14)
    X = np.round(rng.lognormal(9, 1, (count, peaks)), pick.choice([0, 1]))
    masses = np.round(rng.uniform(80, 900, peaks), 4)
    about = {
        pick.choice(["mz", "m/z", "row m/z", "mzmed", "Average Mz", "m/z meas."]): (
            np.sort(masses) if pick.random() < 0.5 else masses
        ),
        pick.choice(["rt", "RT [min]", "row retention time", "rtmed", "Average Rt(min)"]): (
            np.round(rng.uniform(0.5, 12, peaks), 2)
        ),
    }
    more = {
        "Name": [f"lipid_{k}" for k in range(peaks)],
        "row ID": range(1, peaks + 1),
        "Adduct": pick.choices(["[M+H]+", "[M+Na]+"], k=peaks),
        "npeaks": rng.integers(3, 9, peaks).tolist(),
    }
    about |= {name: more[name] for name in pick.sample(list(more), pick.randint(0, 3))}
    titles = pick.sample(list(about), len(about))
    runs = [pick.choice(["{}", "S{}", "run_{}.mzML Peak area"])] * count
    rows = [[*titles, *(run.format(k + 1) for k, run in enumerate(runs))]]
    rows += [[*(about[title][k] for title in titles), *X[:, k]] for k in range(peaks)]
    case = Case(rows, X, names=more["Name"] if "Name" in about else None)
    if pick.random() < 0.4:
        case.target, case.y = "Class", [["ko", "wt"][k % 2] for k in range(count)]
        rows.insert(pick.choice([0, 1]), ["Class", *[""] * (len(titles) - 1), *case.y])
    elif pick.random() < 0.3:
        case.rows = [row[len(titles) :] + row[: len(titles)] for row in rows]
    return case


def a_feature_name_twice(seed):
    pick, case = _table(seed, fewest=4)
    first, second = sorted(pick.sample(range(len(case.names)), 2))
    case.rows[0][2 + second] = case.names[first]
    case.names[second] = f"{case.names[first]} (2)"
    if pick.random() < 0.5:
        case.rows = [row[1:] for row in case.rows]
    return case


def three_header_lines(seed):
    """As Orange writes them. Its third line may end early."""
    pick, case = _table(seed, fewest=3)
    number, label = pick.choice(
        [("c", "d"), ("continuous", "discrete"), ("c", " ".join(case.y[:2]))]
    )
    roles = ["meta", "class"]
    if pick.random() < 0.5:
        roles.append(pick.choice(["meta", "ignore"]))
        case.X, case.names = case.X[:, 1:], case.names[1:]
    roles += [""] * pick.choice([0, len(case.rows[0]) - len(roles)])
    case.rows[1:1] = [["string", label, *[number] * (len(case.rows[0]) - 2)], roles]
    return case


def genes_without_labels(seed):
    pick, case = _table(seed, fewest=4)
    count, genes = case.X.shape[0], case.names
    samples = pick.choice([[f"S{k}" for k in range(count)], PEOPLE[:count]])
    about = pick.choice([["na"] * len(genes), genes, [f"about {gene}" for gene in genes]])
    rows = [
        [gene, text, *values] for gene, text, values in zip(genes, about, case.X.T, strict=True)
    ]
    version = pick.choice([[], [["#1.2"], [len(genes), count]]])
    return Case([*version, [pick.choice(["Name", "NAME"]), "Description", *samples], *rows], case.X)


def an_unnamed_mean(seed):
    pick, case = _table(seed, fewest=3)
    case.rows.append(["", "", *np.round(case.X.mean(axis=0), pick.choice([1, 2, 5]))])
    start = pick.choice([0, 1, 2])
    return Case([row[start:] for row in case.rows], case.X)


def two_rows_without_a_header(seed):
    pick, rng = random.Random(seed), np.random.default_rng(seed)
    X = rng.lognormal(size=(2, pick.choice([2, 3, 5, 12]))) * pick.choice([1, 300])
    X = np.round(X, pick.choice([0, 2]))
    if pick.random() < 0.4:
        X[0].sort()
    names = pick.choice([[[], []], [["Ada"], ["Bo"]]])
    return Case([[*name, *values] for name, values in zip(names, X, strict=True)], X)


def curves_beside_an_even_column(seed):
    """Samples in rows or spectra in columns: the numbers cannot tell."""
    pick, _, curves = _spectra(seed, count := random.Random(seed).randint(2, 5), 50)
    even = pick.choice([0.0, 1, 20, 400]) + pick.choice([0.5, 1, 10]) * np.arange(50)
    X = np.vstack([even, curves]).T
    header = [[pick.choice(["depth", "dose", "time", "x"]), *NAMES[:count]]] * pick.randint(0, 1)
    rows = header + [list(row) for row in X]
    return pick.choice([Case(rows, X), Case(rows, curves, axis=even)])


# These may be read otherwise than they were meant, but then with a question.
DOUBTFUL = [
    genes_without_labels,
    an_unnamed_mean,
    two_rows_without_a_header,
    curves_beside_an_even_column,
]
LAYOUTS = [
    positions_in_several_spellings,
    peak_table,
    a_feature_name_twice,
    three_header_lines,
    plain,
    second_header_row,
    gaps_in_the_first_row,
    masses_as_names,
    summary_rows,
    a_sample_called_like_a_summary,
    features_in_rows,
    names_in_the_last_column,
    repeated_genes,
    axis_in_the_last_column,
    long,
    bare_spectra,
    repeated_positions,
    result_beside_its_references,
    samples_called_like_references,
]
