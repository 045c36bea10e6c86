"""Playground settings that each make one point, with a question for the class."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Lesson:
    """`settings` differ from the playground's defaults; `switch` is shown beside the question."""

    title: str
    question: str
    answer: str
    settings: dict[str, Any]
    switch: str | None = None


def _clusters(classes: int, elongation: float, rotation: int, overlap: float) -> dict[str, Any]:
    """Every lesson names its shape, so that none depends on the opening picture's."""
    return {"classes": classes, "elongation": elongation, "rotation": rotation, "overlap": overlap}


LESSONS: dict[str, Lesson] = {
    "collapse": Lesson(
        "Collapse",
        "At μ = 0, Λ keeps one direction. The one from class to class, or another? "
        "Guess, then press Play.",
        "Another: the one in which each cluster varies least, across its long axis. Distance "
        "along the clusters stops counting, so the boundary turns until it runs parallel to "
        "them. Here that direction also separates the classes, but it won by its small variance.",
        _clusters(2, 5.0, 55, 0.25) | {"mu": 0.0},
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
        "bend, and accuracy rises on the held-out samples too.",
        _clusters(3, 9.0, 75, 0.6) | {"twist": 120, "mu": 1.0},
        switch="metric",
    ),
    "mixed": Lesson(
        "Mixed clusters",
        "Each class has two clusters, but one prototype. "
        "Read C's lowest eigenvalue: can it still be a variance?",
        "No, it is negative. Misclassified samples enter C with a minus sign, and along one "
        "direction they outweigh the rest. Λ collapses on that direction, however widely the "
        "data spreads there, and no Mahalanobis point exists. Two prototypes a class make C "
        "positive again.",
        _clusters(2, 1.5, 30, 0.2) | {"clusters_per_class": 2, "mu": 0.0},
    ),
    "rank-one": Lesson(
        "One direction",
        "One direction holds most of Λ's weight. Is the other needed? "
        "Guess, then switch to Rank one.",
        "Yes. Seen along one direction, the four classes fall on top of one another in pairs: "
        "the regions become stripes, and accuracy drops. The small eigenvalue told the pairs "
        "apart. A small eigenvalue is not an unimportant one, and μ keeps it alive.",
        _clusters(4, 2.0, 0, 0.2) | {"samples_per_class": 60, "mu": 0.3},
        switch="afterwards",
    ),
    "wide": Lesson(
        "Wide data",
        "30 features, 20 samples, and only x1 matters. How much of Λ lies on the data? "
        "Then switch to Regularized.",
        "Very little. No direction varies less than one with no data, so Λ drifts there, and its "
        "weights say nothing of the classes. Posterior regularization removes that part. The "
        "training samples are classified as before, and x1 stands out as the feature that matters.",
        _clusters(2, 1.0, 0, 0.0)
        | {"samples_per_class": 10, "noise_features": 28, "null_space": "keep", "mu": 0.0},
        switch="afterwards",
    ),
}
