"""Redraw Strickert and Seifert's Figure 1 from the wine spectra, and print its numbers.

Each file has a header, a column "alcohol" and one column a channel; see docs/claims.md.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
from plotly.subplots import make_subplots
from scipy.spatial.distance import pdist
from scipy.stats import pearsonr, rankdata, spearmanr

from omegalens import InputError, read, regularize, sensitivity, standardize
from omegalens.arrays import Floats
from omegalens.checks import finite_array
from omegalens.figures.theme import BLUE, GREY, ORANGE
from omegalens.linear.cmm import correlative_mapping
from omegalens.linear.least_squares import pseudoinverse
from omegalens.posterior.neighbourhood import neighbourhood_loss

TRAINING_ROWS = 94
OUTLIERS = (34, 35, 84)  # S §3, counting from 1


@dataclass(frozen=True, eq=False)
class Spectra:
    """X (n, F) and their target y (n, 1)."""

    X: Floats
    y: Floats

    def fit(self, omega: Floats) -> float:
        """Pearson's r of the prediction with y; for several outputs, of their pair distances."""
        Z = self.X @ omega
        pair = (Z[:, 0], self.y[:, 0]) if Z.shape[1] == 1 else (pdist(Z), pdist(self.y))
        return float(pearsonr(*pair).statistic)


@dataclass(frozen=True, eq=False)
class Row:
    """One row of the figure: coefficients (F, u) before and after, and two scores (F,)."""

    name: str
    raw: Floats
    regularized: Floats
    sensitivity: Floats
    neighbourhood: Floats

    @property
    def agreement(self) -> float:
        return float(spearmanr(self.sensitivity, self.neighbourhood).statistic)


def wine_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument(
        "train", type=Path, help=f"CSV file of the {TRAINING_ROWS} training spectra"
    )
    parser.add_argument("test", type=Path, help="CSV file of the test spectra")
    return parser


def read_wine(train_path: Path, test_path: Path) -> tuple[Spectra, Spectra]:
    """The training spectra, less the paper's outliers, and the test spectra."""
    train, test = read_pair(train_path, test_path, "alcohol")
    if len(train.X) != TRAINING_ROWS:
        raise InputError(
            f"{train_path.name} has {len(train.X)} spectra, but the paper's training set has "
            f"{TRAINING_ROWS}. Give the training file first, with its outliers still in it."
        )
    kept = np.delete(np.arange(TRAINING_ROWS), np.subtract(OUTLIERS, 1))
    return Spectra(train.X[kept], train.y[kept]), test


def read_pair(train_path: Path, test_path: Path, target: str) -> tuple[Spectra, Spectra]:
    train, test = read_spectra(train_path, target), read_spectra(test_path, target)
    if train.X.shape[1] != test.X.shape[1]:
        raise InputError(
            f"{train_path.name} has {train.X.shape[1]} channels, but {test_path.name} has "
            f"{test.X.shape[1]}. Give both files the same columns."
        )
    return train, test


def read_spectra(path: Path, target: str) -> Spectra:
    table = read(path, target=target)
    y = finite_array(np.asarray(table.y), f"The {target} column of {path.name}")
    return Spectra(finite_array(table.X, path.name), y[:, None])


def analyse(name: str, X: Floats, raw: Floats, method: str = "lagrange") -> Row:
    """The paper's three steps, on uncentred spectra as there."""
    omega = regularize(X, raw, center=False, method=method).omega
    if raw.shape[1] > 1:  # S leaves the regression vector its sign.
        omega = standardize(omega)
    return Row(name, raw, omega, sensitivity(X, omega), neighbourhood_loss(X, omega))


def figure_rows(train: Spectra) -> list[Row]:
    return [
        analyse("Pseudoinverse", train.X, pseudoinverse(train.X, train.y, center=False).omega),
        analyse("CMM", train.X, correlative_mapping(train.X, train.y).omega),
    ]


def squared_norms(omega: Floats) -> str:
    return " and ".join(f"{norm:,.0f}" for norm in np.sum(omega**2, axis=0))


def draw(rows: list[Row]) -> go.Figure:
    titles = [
        title
        for row in rows
        for title in (
            f"<b>{row.name}, raw</b><br>‖ω‖² = {squared_norms(row.raw)}",
            f"<b>{row.name}, regularized</b><br>‖ω‖² = {squared_norms(row.regularized)}",
            f"<b>{row.name}, attribute ranks</b><br>Spearman correlation {row.agreement:.2f}",
        )
    ]
    figure = make_subplots(
        len(rows), 3, shared_xaxes="all", subplot_titles=titles, vertical_spacing=0.13
    )
    features = len(rows[0].raw)
    named: set[str] = set()

    def line(values: Floats, name: str, colour: str, row: int, column: int) -> None:
        figure.add_scatter(
            x=np.arange(1, features + 1),
            y=values,
            name=name,
            legendgroup=name,
            showlegend=name not in named,
            line={"color": colour, "width": 1.3},
            row=row,
            col=column,
        )
        named.add(name)

    for place, row in enumerate(rows, 1):
        for column, omega in enumerate((row.raw, row.regularized), 1):
            for k, vector in enumerate(omega.T):
                line(vector, f"Column {k + 1} of ω", (BLUE, ORANGE)[k], place, column)
        line(rankdata(row.sensitivity), "Sensitivity", "black", place, 3)
        line(rankdata(row.neighbourhood) + features, f"Neighbourhood + {features}", GREY, place, 3)
    figure.update_xaxes(title_text="Channel", row=len(rows))
    figure.update_yaxes(title_text="Coefficient", title_standoff=4)
    figure.update_yaxes(title_text="Rank (higher matters more)", col=3)
    figure.update_annotations(font_size=13)
    return figure.update_layout(
        template="simple_white",
        title={"text": "Strickert and Seifert's Figure 1, recomputed", "y": 0.98},
        legend={"orientation": "h", "x": 0.5, "xanchor": "center", "y": -0.1},
        margin={"l": 60, "r": 20, "t": 90, "b": 20},
    )


def describe(row: Row, train: Spectra, test: Spectra) -> str:
    measure = "prediction and alcohol" if row.raw.shape[1] == 1 else "mapped and alcohol distances"
    lines = [f"{row.name} (r between {measure})"]
    for stage, omega in (("raw", row.raw), ("regularized", row.regularized)):
        lines.append(
            f"  {stage:12} r train {train.fit(omega):.4f}   r test {test.fit(omega):.4f}   "
            f"squared norm {squared_norms(omega)}"
        )
    lines.append(f"  Spearman correlation of the two rankings {row.agreement:.2f}")
    return "\n".join(lines)


def main(arguments: list[str] | None = None) -> None:
    parser = wine_parser(__doc__)
    parser.add_argument("--out", type=Path, default=Path("figure1.html"), help="the page to write")
    options = parser.parse_args(arguments)
    try:
        train, test = read_wine(options.train, options.test)
        rows = figure_rows(train)
        draw(rows).write_html(options.out, config={"displaylogo": False})
    except (InputError, OSError) as error:
        parser.error(str(error))
    print(f"{len(train.X)} training spectra without rows {OUTLIERS}, {len(test.X)} test spectra")
    for row in rows:
        print(describe(row, train, test))
    print(f"Wrote {options.out}")


if __name__ == "__main__":
    main()
