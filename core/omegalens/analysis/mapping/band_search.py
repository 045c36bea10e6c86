"""The search for a few bands or channels that carry the mapping under study."""

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.posterior.selection import BandSelection, ChannelSelection, Selection
from omegalens.progress import Progress

SLIDER_SETTINGS = tuple(f"regularization.{n}" for n in ("method", "strength", "factor", "keep"))
"""These only choose among the results of a search."""


def _stage(method: str) -> Stage[Selection]:
    def run(analysis: Analysis, progress: Progress) -> Selection:
        mapped = analysis[MAPPED]
        prepared, X = mapped.prepared, mapped.prepared.X_train
        rows = (X, mapped.mapping.project(X), mapped.reference(analysis.recipe))
        # A table's columns have no neighbours, so it gets features in place of bands.
        if method == "channels" or prepared.gaps is None:
            return ChannelSelection(*rows, prepared.seed, progress)
        positions = prepared.preprocessing.positions
        return BandSelection(*rows, positions, prepared.gaps, prepared.seed, progress)

    return Stage(
        name=f"search for {method}",
        title=f"The search for {method}",
        run=run,
        sections=("regularization",),
        ignores=lambda recipe: SLIDER_SETTINGS,
        needs=lambda recipe: (MAPPED,),
        effort=2.0,
    )


SELECTED = {method: _stage(method) for method in ("bands", "channels")}
