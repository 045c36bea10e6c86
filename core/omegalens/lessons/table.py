"""Playground settings that each make one point, with a question for the class."""

from dataclasses import dataclass, field
from typing import Any

Settings = dict[str, Any]

SHAPE: Settings = {
    # Clusters on which μ visibly turns the boundaries and changes the accuracy.
    "classes": 3,
    "elongation": 6.0,
    "rotation": 55,
    "overlap": 0.3,
    "dimensions": 2,
    "twist": 0,
    "clusters_per_class": 1,
    "samples_per_class": 100,
    "label_noise": 0.0,
    "noise_features": 0,
    "batch_shift": 0.0,
    "batch_agreement": 0.9,
    "seed": 0,
}
DEFAULTS: Settings = {
    "lesson": "none",
    "mu": 4.0,
    "metric": "global",
    "prototypes": 1,
    "update": "lambda",
    "null_space": "drop",
    "afterwards": "nothing",
    "batch": "kept",
    **SHAPE,
}
INTRODUCTION = (
    "A point gets the class of the nearest prototype, under a distance Λ that is learned. "
    "Drag μ to 0 and Λ collapses on one direction. Then try a lesson."
)


@dataclass(frozen=True)
class Switch:
    """Buttons beside the question, with a label for each value of one setting."""

    setting: str
    labels: dict[Any, str]


@dataclass(frozen=True)
class Lesson:
    """`settings` differ from the playground's defaults.

    The answer stays up while μ is dragged, so it says at which μ it holds.
    A lesson with `guess` opens before training, with the directions to choose from drawn in.
    """

    title: str
    question: str
    answer: str
    settings: Settings = field(default_factory=dict)
    switch: Switch | None = None
    guess: bool = False


def _clusters(classes: int, elongation: float, rotation: int, overlap: float) -> Settings:
    """Each lesson sets these itself, so that a change of the defaults cannot spoil it."""
    return {"classes": classes, "elongation": elongation, "rotation": rotation, "overlap": overlap}


ON_CLUSTERS = {
    "collapse": Lesson(
        "Collapse",
        "At μ = 0, the learned distance Λ will keep one direction alone. Arrow a or arrow b? "
        "Guess, then press Play.",
        "Arrow b, along which each cluster varies least. Distance along the clusters stops "
        "counting, so each ellipse opens into two parallel lines, and the boundary turns to run "
        "beside them. That direction also separates the classes here, but it won by its small "
        "variance.",
        _clusters(2, 5.0, 55, 0.25) | {"mu": 0.0},
        guess=True,
    ),
    "spreading": Lesson(
        "Spreading",
        "Drag μ from 0 to the far right. Where do the four eigenvalues end up, "
        "and does accuracy gain?",
        "They draw together at a quarter each: Λ becomes the Euclidean metric, the ellipses "
        "become circles, and the effective rank climbs from 1 to 4. Accuracy falls, because "
        "the clusters' long axis now counts as much as the short one that separates them.",
        _clusters(2, 6.0, 45, 0.3) | {"dimensions": 4, "mu": 0.0},
    ),
    "mahalanobis": Lesson(
        "Mahalanobis",
        "Drag μ to either side of the Mahalanobis mark, and back. "
        "What is special about the ellipses there?",
        "They have the shape of the clusters. At μ = 1/Tr C⁻¹, Λ is proportional to C⁻¹, and "
        "with no sample misclassified, C is the covariance within the clusters: this is the "
        "Mahalanobis metric. A smaller μ makes the ellipses longer, a larger one rounder.",
        _clusters(2, 3.0, 60, 0.0) | {"samples_per_class": 200, "mu": 0.87},
    ),
    "local": Lesson(
        "Local or global",
        "Three clusters point three ways. Can one Λ serve them all? "
        "Note the accuracy, then switch to Local.",
        "No. One Λ gives every prototype the same ellipse, and so straight boundaries that cut "
        "through the clusters. Local matrices each turn to their own cluster, the boundaries "
        "bend, and accuracy rises on the held-out samples too. At a large μ that gain is lost.",
        _clusters(3, 9.0, 75, 0.6) | {"twist": 120, "mu": 1.0},
        Switch("metric", {"global": "Global", "local": "Local"}),
    ),
    "mixed": Lesson(
        "Mixed clusters",
        "Two clusters a class, but one prototype. Can C's lowest eigenvalue be a variance? "
        "Then switch to Two prototypes.",
        "No, it is negative. Misclassified samples enter C with a minus sign, and along one "
        "direction they outweigh the rest. At μ = 0, Λ collapses on that direction, however "
        "widely the data spreads there. No Mahalanobis point exists. Two prototypes a class make "
        "C positive again.",
        _clusters(2, 1.5, 30, 0.2) | {"clusters_per_class": 2, "mu": 0.0},
        Switch("prototypes", {1: "One prototype", 2: "Two prototypes"}),
    ),
    "rank-one": Lesson(
        "One direction",
        "At a small μ, one direction holds most of Λ's weight. Is the other needed? "
        "Guess, then switch to Rank one.",
        "Yes. Seen along one direction, the four classes fall on top of one another in pairs: "
        "the regions become stripes, and accuracy drops. The small eigenvalue told the pairs "
        "apart. A small eigenvalue is not an unimportant one, and μ keeps it above zero.",
        _clusters(4, 2.0, 0, 0.2) | {"samples_per_class": 60, "mu": 0.3},
        Switch("afterwards", {"nothing": "As trained", "rank-one": "Rank one"}),
    ),
    "wide": Lesson(
        "Wide data",
        "30 features, 20 samples, and only x1 matters. Do the relevances show that? "
        "Then switch to Regularized.",
        "Not as trained: noise features weigh about as much as x1, or more. No direction varies "
        "less than one with no data, so at μ = 0, Λ drifts there. Posterior regularization removes "
        "that part. The training samples are classified as before, and x1 has the tallest bar.",
        _clusters(2, 1.0, 0, 0.0)
        | {"samples_per_class": 10, "noise_features": 28, "null_space": "keep", "mu": 0.0}
        | {"seed": 1},  # at seed 0, x1 leads by chance
        Switch("afterwards", {"nothing": "As trained", "regularized": "Regularized"}),
    ),
    "batch": Lesson(
        "Batch",
        "Classes differ in x1, batches in x2. Each class is 90% from its own batch. "
        "Which does Λ use? Then switch to Removed.",
        "The batch. That scores well in training, and fails when the batches are swapped. With "
        "the batch's direction projected out, Λ lets go of it and the boundary turns upright. "
        "Training accuracy falls, since the batch had flattered it, but now it holds for new "
        "samples from either batch.",
        _clusters(2, 4.0, 90, 0.8) | {"samples_per_class": 200, "batch_shift": 12.0, "mu": 0.0},
        Switch("batch", {"kept": "Batch kept", "removed": "Removed"}),
    ),
}
# Their `position` is the slider's place, counted from the left.
ON_SPECTRA = {
    "same-fit": Lesson(
        "Same fit",
        "A linear model of 40 spectra has 120 coefficients. Drag to change them. "
        "How far do its predictions move?",
        "For the training spectra, not at all. They fix only 39 directions among the "
        "coefficients, and the other 81 can hold anything. So a perfect fit does not say which "
        "coefficients are right, and new spectra are predicted ever worse.",
        {"position": 0},
    ),
    "together": Lesson(
        "Regularizing",
        "Three fits from three random starts disagree. "
        "Drag γ from “off” to the right. Do they come to agree?",
        "Yes. At γ = 0, posterior regularization removes what the training spectra leave open, "
        "and changes none of their predictions. A larger γ also damps what they barely fix, until "
        "one smooth curve is left. Too large a γ shrinks that as well, and the error grows.",
        {"position": 0},
    ),
    "importance": Lesson(
        "Large or important",
        "Only the shaded bands carry the concentration. Are the largest coefficients there? "
        "Drag to mark more channels.",
        "Many are not: a coefficient can be large by chance where the data leave it open. After "
        "regularizing, the sensitivity asks how much the mapped distances depend on each channel. "
        "Its leading channels lie in the planted bands, and it finds both.",
        {"position": 7},
    ),
}
LESSONS = ON_CLUSTERS | ON_SPECTRA


def for_lesson(key: str) -> Settings:
    return DEFAULTS | LESSONS[key].settings | {"lesson": key}


def outside_lesson(settings: Settings) -> list[str]:
    """The settings that their lesson was not written for. Its slider, switch and seed are free."""
    if (lesson := ON_CLUSTERS.get(settings["lesson"])) is None:
        return []
    free = {"mu", "seed"}
    if lesson.switch and settings[lesson.switch.setting] in lesson.switch.labels:
        free.add(lesson.switch.setting)
    written = for_lesson(settings["lesson"])
    return [name for name in DEFAULTS if name not in free and settings[name] != written[name]]
