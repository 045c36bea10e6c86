"""Measure the claims of both papers, as docs/claims.md lists them, given the wine spectra."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from timeit import repeat

import numpy as np
from scipy.spatial.distance import cdist, pdist
from scipy.stats import pearsonr, spearmanr
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.preprocessing import scale

from omegalens import InputError, MatrixLVQ1, examples, regularize, sensitivity, standardize
from omegalens.arrays import Floats, Ints
from omegalens.linear.cmm import correlative_mapping
from omegalens.linear.least_squares import pseudoinverse
from omegalens.lvq import theory
from omegalens.posterior.neighbourhood import neighbourhood_loss
from omegalens.synthetic import clusters
from scripts.figure1 import (
    Row,
    Spectra,
    analyse,
    describe,
    figure_rows,
    read_pair,
    read_spectra,
    read_wine,
    wine_parser,
)

SEEDS = range(5)
TABLES = (load_iris, load_wine, load_breast_cancer)
TECATOR = Path(examples.__file__).parent / "data" / "tecator.csv"


def listed(values: Iterable[float], form: str = ".4f") -> str:
    return ", ".join(format(value, form) for value in values)


def gap(found: Floats, expected: Floats) -> float:
    """The relative distance in the Frobenius norm."""
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def separated_clusters() -> Iterator[str]:
    """Biehl's own setting, in which no winner changes."""
    data = clusters(dimensions=3, rotation=0, overlap=0)
    X, y = data.X, np.asarray(data.y)

    def fit(mu: float, local: bool = True, update: str = "lambda", seed: int = 0) -> MatrixLVQ1:
        return MatrixLVQ1(mu, local, update=update, random_state=seed).fit(X, y)

    yield "Separated clusters: distance to theory at mu = 0, 0.01, 1, 100"
    for local in (True, False):
        for update in ("omega", "symmetric", "lambda"):
            found = [fit(mu, local, update).stationarity(X, y).distance for mu in (0, 0.01, 1, 100)]
            yield f"  {'local' if local else 'global':6} {update:9} {listed(found)}"

    c, axes = np.linalg.eigh(np.cov(X[y == y[0]].T, bias=True))
    collapsed = fit(0)
    yield f"  mu = 0: top eigenvalue {collapsed.eigenvalues_[0, 0]:.4f}"
    share = axes[:, 0] @ collapsed.lambda_[0] @ axes[:, 0]
    yield f"  mu = 0: share of the trace along the least variance {share:.4f}"
    ranks = [float(theory.effective_rank(fit(mu).eigenvalues_[0])) for mu in (0, 0.01, 1, 100)]
    yield f"  effective rank at the same mu {listed(ranks, '.2f')}"
    inverse = (axes / c) @ axes.T
    mu = 1 / np.trace(inverse)
    yield f"  distance to Mahalanobis at mu = {mu:.2f}: {gap(fit(mu).lambda_[0], mu * inverse):.4f}"
    yield f"  distance to I/F at mu = 1000: {gap(fit(1000).lambda_[0], np.eye(3) / 3):.4f}"
    errors = [
        gap(theory.small_mu_spectrum(c, mu), theory.stationary_spectrum(c, mu))
        for mu in (0.1, 0.01, 0.001)
    ]
    yield f"  error of Biehl eq. 31 at mu = 0.1, 0.01, 0.001: {listed(errors, '.1e')}"
    first, *others = (fit(0, update="omega", seed=seed).lambda_ for seed in SEEDS)
    yield f"  mu = 0: largest distance between seeds {max(gap(m, first) for m in others):.4f}"


def real_tables() -> Iterator[str]:
    yield f"z-scored tables, local matrices, {len(SEEDS)} seeds (least to most)"
    for load in TABLES:
        X, y = load(return_X_y=True)
        X = scale(X)
        for mu in (0, 0.1):
            models = [MatrixLVQ1(mu, local=True, random_state=seed).fit(X, y) for seed in SEEDS]
            distances = [model.stationarity(X, y).distance for model in models]
            tops = np.array([model.eigenvalues_[:, 0] for model in models])
            scores = [model.score(X, y) for model in models]
            spread = max(gap(model.lambda_, models[0].lambda_) for model in models)
            yield (
                f"  {load.__name__.removeprefix('load_'):13} mu = {mu:<3} "
                f"to theory {min(distances):.3f} to {max(distances):.3f}, "
                f"top eigenvalue {tops.min():.2f} to {tops.max():.2f}, "
                f"training accuracy {np.mean(scores):.3f}, between seeds {spread:.3f}"
            )
            if cause := models[0].stationarity(X, y).cause:
                yield f"    {cause}"


def many_classes() -> Iterator[str]:
    """Six round clusters on a ring, which no single direction separates."""
    train, test = (clusters(classes=6, elongation=1, seed=seed) for seed in (0, 1))
    yield "Ring of six classes, one global matrix"
    for mu in (0, 1):
        model = MatrixLVQ1(mu, random_state=0).fit(train.X, np.asarray(train.y))
        yield (
            f"  mu = {mu}: top eigenvalue {model.eigenvalues_[0, 0]:.2f}, "
            f"test accuracy {model.score(test.X, test.y):.3f}"
        )


def penalty_misprint() -> Iterator[str]:
    """Iterate the averaged step on a fixed C with each version of its last term."""
    C, mu, rate = np.diag([1.0, 2.0, 4.0]), 0.1, 0.001
    yield "Distance to Biehl eq. 27 after 20,000 averaged steps"
    for name, factor in (
        ("+eta mu (Biehl eq. 21)", rate * mu),
        ("-mu (Biehl eq. 11)", -mu),
        ("+mu", mu),
    ):
        omega = np.eye(3) / np.sqrt(3)
        for _ in range(20_000):
            omega = omega - rate * C @ omega + factor * np.linalg.inv(omega).T
            omega /= np.linalg.norm(omega)
        yield f"  {name:23} {gap(omega @ omega.T, theory.stationary_matrix(C, mu)):.4f}"


def neighbour_ranks(points: Floats) -> Ints:
    """Entry (i, j) is j's place among the neighbours of i, from 1; i itself has place 0."""
    distances = cdist(points, points)
    np.fill_diagonal(distances, -1)
    return np.argsort(np.argsort(distances, axis=1, kind="stable"), axis=1)


def quality_curves(reference: Floats, X: Floats, omega: Floats) -> Floats:
    """Q(K) for K = 1 … n − 1 between `reference` and each held-out projection, (F, n − 1)."""
    ranks, Z = neighbour_ranks(reference), X @ omega
    curves = []
    for attribute, coefficients in zip(X.T, omega, strict=True):
        shared_from = np.maximum(ranks, neighbour_ranks(Z - np.outer(attribute, coefficients)))
        curves.append(np.cumsum(np.bincount(shared_from.ravel())[1:]))
    return np.array(curves) / (len(X) * np.arange(1, len(X)))


def readings(train: Spectra, omega: Floats) -> dict[str, Floats]:
    """The quality (F,) left without each attribute, under each reading of S's description."""
    X, n = train.X, len(train.X)
    Q = quality_curves(X @ omega, X, omega)
    K = np.arange(1, n - 1)
    above_chance = ((n - 1) * Q[:, :-1] - K) / (n - 1 - K)
    return {
        "mean Q (ours)": Q.mean(axis=1),
        "Q weighted by K": Q @ np.arange(1, n),
        "mean Q above chance": above_chance.mean(axis=1),
        "the same, weighted by 1/K": above_chance @ (1 / K),
        "mean Q for K up to 10": Q[:, :10].mean(axis=1),
        "mean Q against alcohol": quality_curves(train.y, X, omega).mean(axis=1),
        "mean Q against the spectra": quality_curves(X, X, omega).mean(axis=1),
    }


def rankings(train: Spectra, rows: list[Row]) -> Iterator[str]:
    X = train.X
    yield f"Spearman correlation with sensitivity: {', '.join(row.name for row in rows)}"
    qualities = [readings(train, row.regularized) for row in rows]
    for name in qualities[0]:
        found = [
            spearmanr(row.sensitivity, -quality[name]).statistic
            for row, quality in zip(rows, qualities, strict=True)
        ]
        yield f"  {name:28} {listed(found, '.3f')}"
    variants = {
        "mean Q, p = 1": [
            spearmanr(sensitivity(X, row.regularized, p=1), row.neighbourhood).statistic
            for row in rows
        ],
        "mean Q, automatic strength": [analyse("", X, row.raw, "svd").agreement for row in rows],
        "mean Q, raw coefficients": [
            spearmanr(sensitivity(X, row.raw), neighbourhood_loss(X, row.raw)).statistic
            for row in rows
        ],
    }
    for name, found in variants.items():
        yield f"  {name:28} {listed(found, '.3f')}"
    starts = (correlative_mapping(X, train.y, seed=seed).omega for seed in SEEDS)
    yield f"  CMM by seed: {listed((analyse('', X, raw).agreement for raw in starts), '.3f')}"
    between = spearmanr(rows[0].sensitivity, rows[1].sensitivity).statistic
    yield f"  between the sensitivities of the two mappings {between:.2f}"


def coefficients(train: Spectra, test: Spectra, rows: list[Row]) -> Iterator[str]:
    X = train.X
    for row in rows:
        yield describe(row, train, test)
        stages = (row.raw, row.regularized)
        smoothness = [pearsonr(omega[1:, 0], omega[:-1, 0]).statistic for omega in stages]
        yield f"  r of adjacent coefficients, before and after {listed(smoothness, '.2f')}"
        exact = regularize(X, row.raw, 0, center=False).omega
        moved = [gap(pdist(X @ omega), pdist(X @ row.raw)) for omega in (row.regularized, exact)]
        yield f"  change in distances, by the search and at strength 0: {listed(moved, '.1e')}"
        yield f"  change in coefficients at strength 0: {gap(exact, row.raw):.1e}"
        seconds = [
            min(repeat(partial(score, X, row.regularized), number=1, repeat=5))
            for score in (sensitivity, neighbourhood_loss)
        ]
        yield f"  sensitivity is {seconds[1] / seconds[0]:.0f} times as fast as neighbourhoods"


def other_claims(train: Spectra, regression: Row, cmm: Row) -> Iterator[str]:
    X = train.X
    yield "Other claims"
    alike = [
        abs(pearsonr(a[:, 0], b[:, 0]).statistic)
        for a, b in (
            (regression.raw, standardize(cmm.raw)),
            (regression.regularized, cmm.regularized),
        )
    ]
    yield f"  |r| of the two mappings' first columns, before and after {listed(alike, '.2f')}"
    turned = standardize(cmm.regularized @ np.array([[0.6, -0.8], [0.8, 0.6]]))
    yield f"  standardizing undoes a rotation to {gap(turned, cmm.regularized):.1e}"
    for factor in (0.1, 1, 10):
        found = regularize(
            X, regression.raw, center=False, method="lagrange", alpha=factor * X.shape[1]
        )
        yield (
            f"  alpha = {factor} F: squared norm {np.sum(found.omega**2):,.0f}, r train "
            f"{train.fit(found.omega):.4f}, multiplier {found.searches[0].multiplier:.3g}"
        )
    differences = (X[:, None] - X).reshape(-1, X.shape[1])
    ratio = np.sum(differences**2) / ((len(X) ** 2 - len(X)) * np.trace(np.cov(X.T)))
    yield f"  the sum after S 8 over its printed value {ratio:.4f}"


def generalization(name: str, train: Spectra, test: Spectra) -> str:
    """The test error of a centred pseudoinverse, before and after the automatic strength."""
    raw = pseudoinverse(train.X, train.y)
    smooth = regularize(train.X, raw.omega, offset=raw.offset)
    squares = np.sort([np.ravel(test.X @ m.omega + m.offset - test.y) ** 2 for m in (raw, smooth)])
    whole, rest = (listed(np.sqrt(each.mean(axis=1)), ".2f") for each in (squares, squares[:, :-1]))
    return f"{name}: test RMSE before and after {whole}; without the largest error {rest}"


def tecator() -> str:
    data = read_spectra(TECATOR, "fat")
    first, last = Spectra(data.X[:60], data.y[:60]), Spectra(data.X[-43:], data.y[-43:])
    return generalization("Tecator fat", first, last)


def main(arguments: list[str] | None = None) -> None:
    parser = wine_parser(__doc__)
    parser.add_argument(
        "--juice", nargs=2, type=Path, metavar=("TRAIN", "TEST"), help="orange juice spectra"
    )
    options = parser.parse_args(arguments)
    try:
        train, test = read_wine(options.train, options.test)
        juice = options.juice and read_pair(options.juice[0], options.juice[1], "saccharose")
    except (InputError, OSError) as error:
        parser.error(str(error))
    rows = figure_rows(train)
    wine = chain(coefficients(train, test, rows), other_claims(train, *rows), rankings(train, rows))
    for line in chain(
        separated_clusters(), real_tables(), many_classes(), penalty_misprint(), wine
    ):
        print(line)
    print(tecator())
    if juice:
        print(generalization("Orange juice", *juice))


if __name__ == "__main__":
    main()
