"""The memory that training takes. `benchmarks/steps.py` checks these estimates."""

from omegalens import memory
from omegalens.arrays import Ints


def require_memory(
    shape: tuple[int, ...],
    labels: Ints,
    *,
    local: bool,
    keep_null_space: bool,
    diagonal: bool = False,
    rank: int | None = None,
    history: int = 0,
    folds: int = 0,
    beside: float = 0,
) -> None:
    """For samples of `shape` and prototypes of the classes `labels`, with the theory's check.

    The optimiser holds `history` arrays of Ω's size. A validation keeps a model from each of its
    `folds`. `beside` counts any other numbers that are held during training.
    """
    (n, F), K, classes = shape, len(labels), int(labels.max()) + 1
    M, r = K if local else 1, F if keep_null_space or diagonal else min(F, n)
    columns = 1 if diagonal else r
    kept = min(rank or r, columns)
    of_metrics = M * (r * (8 * columns + history * kept) + F * (4 * columns + folds * kept))
    of_prototypes, of_samples = K * (6 * n + (100 + folds) * F), 7 * n * F + beside

    per_class = ["use fewer prototypes a class (prototypes_per_class)"] * (classes < K)
    if of_metrics >= max(of_prototypes, of_samples):
        subject = f"Training {f'{M:,} local metrics' if local else 'a metric'} in {r:,} dimensions"
        cures = [
            *['leave out the directions without data (null_space="drop")']
            * (keep_null_space and n < F),
            *["use a global metric (local=False)", *per_class] * local,
            *["use GMLVQ's diagonal Λ (diagonal=True)"] * (not diagonal),
            "use fewer features",
        ]
    elif of_prototypes >= of_samples:
        subject = f"Training {K:,} prototypes of {classes:,} classes on {n:,} samples"
        cures = [*per_class, "use a target with fewer classes"]
    else:
        subject, cures = f"Training on {n:,} × {F:,} values", ["use fewer samples or features"]
    if folds:
        subject = f"{subject} for each of {folds:,} folds"
        cures.append("use fewer folds or repeats")
    cure = ", or ".join(cures)
    memory.require(
        of_metrics + of_prototypes + of_samples, subject, f"{cure[0].upper()}{cure[1:]}."
    )
