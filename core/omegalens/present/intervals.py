"""What is said of the prediction intervals."""

from omegalens.analysis.apply.intervals import INTERVALS
from omegalens.present.step import Step
from omegalens.validation.regression import COVERAGE

STEP = Step(
    stage=INTERVALS,
    facts=lambda interval, _: {"half width": interval.half_width},
    methods=lambda recipe, facts: [
        f"The {COVERAGE:.0%} prediction interval, ± {facts['half width']:.3g}, comes from the "
        "out-of-fold residuals of the training rows."
    ],
)
