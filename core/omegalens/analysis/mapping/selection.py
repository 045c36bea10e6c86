"""The search for a few bands or channels that carry the mapping under study."""

from dataclasses import dataclass

from omegalens.analysis.engine import Analysis, Stage
from omegalens.analysis.mapping.mapped import MAPPED
from omegalens.analysis.prepare.preparation import Prepared
from omegalens.arrays import Floats
from omegalens.mapping import LinearMap
from omegalens.posterior.outputs import Reference
from omegalens.posterior.selection import BandSelection, ChannelSelection, Selection
from omegalens.progress import Progress


@dataclass(frozen=True, eq=False)
class Fitted:
    """A mapping on rows X (n, F) that have the columns of `prepared`."""

    prepared: Prepared
    X: Floats
    mapping: LinearMap
    reference: Reference

    def selection(self, method: str, progress: Progress) -> Selection:
        """A table's columns have no neighbours, so it gets features in place of bands."""
        rows, prepared = (self.X, self.mapping.project(self.X), self.reference), self.prepared
        if method == "channels" or prepared.gaps is None:
            return ChannelSelection(*rows, prepared.seed, progress)
        positions = prepared.preprocessing.positions
        return BandSelection(*rows, positions, prepared.gaps, prepared.seed, progress)


def _stage(method: str) -> Stage[Selection]:
    def run(analysis: Analysis, progress: Progress) -> Selection:
        mapped = analysis[MAPPED]
        prepared, reference = mapped.prepared, mapped.reference(analysis.recipe)
        fitted = Fitted(prepared, prepared.X_train, mapped.mapping, reference)
        return fitted.selection(method, progress)

    return Stage(
        name=f"search for {method}",
        title=f"The search for {method}",
        run=run,
        sections=("regularization",),
        ignores=lambda recipe: tuple(f"regularization.{n}" for n in ("method", "strength", "keep")),
        needs=lambda recipe: (MAPPED,),
        effort=2.0,
    )


SELECTED = {method: _stage(method) for method in ("bands", "channels")}
