"""The bands that a fold finds when it repeats the whole chain on its own rows."""

from dataclasses import dataclass

from omegalens.analysis.engine import Analysis
from omegalens.analysis.folds import FoldEngine
from omegalens.analysis.mapping.band_search import SELECTED
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.mapping.regularization import REGULARIZED
from omegalens.analysis.rank.best_bands import BANDED, bands_of, best_bands
from omegalens.analysis.rank.sensitivity_ranks import scorer_of
from omegalens.analysis.recipe import Recipe
from omegalens.analysis.sources import STAND_IN
from omegalens.arrays import Ints
from omegalens.progress import Progress, portion


@dataclass(frozen=True, eq=False)
class BandSearch:
    """Finds bands in a fold as the analysis did. `score` is used only if bands are peaks."""

    recipe: Recipe
    score: str

    def on(self, engine: FoldEngine, train: Ints, progress: Progress) -> tuple[Analysis, Ints]:
        """The fold of the rows `train`, and its bands."""
        fold = engine.fold(self.recipe, train).computed(REGULARIZED, portion(progress, 0, 0.3))
        if self.recipe.bands.by_peaks:
            scores = scorer_of(fold)[0].scores(self.score, portion(progress, 0.3, 1))
            return fold, bands_of(scores, fold[MAPPED].prepared.gaps, self.recipe.bands)[1]
        fold = fold.computed(SELECTED["bands"], portion(progress, 0.3, 1))
        return fold, best_bands(fold[SELECTED["bands"]], self.recipe)[0]


def band_search(analysis: Analysis) -> BandSearch:
    banded = analysis[BANDED]
    recipe = analysis.recipe.changed("ranking.p", scorer_of(analysis)[0].p)
    if recipe.source.is_given:  # given coefficients cannot be refitted, so PLS stands in
        recipe = recipe.changed("preparation", banded.prepared.settings)
        recipe = recipe.changed("mapping.source", STAND_IN)
    return BandSearch(recipe, banded.score)
