"""How much the distances of a mapping depend on each attribute (Strickert §2.3).

Strickert eq. 7 and 8 sum over pairs × features. With D_i = Σ_j ‖z_i − z_j‖^(2p−2) (z_i − z_j), the
gradient of all distances by z_i over 4p, the same sum is V = 4p DᵀX, and no such array is needed.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from omegalens import memory
from omegalens.arrays import Bools, Floats, Ints
from omegalens.checks import check_progress, data_and_coefficients, positive_number
from omegalens.errors import InputError
from omegalens.posterior.bands import covered
from omegalens.posterior.centring import centred
from omegalens.progress import Progress, silent, with_checkpoints

_ROUNDING = 4 * np.finfo(float).eps
# Attributes are held out in blocks, which bound the memory and the wait between progress calls.
# The product with X is fastest on large ones.
_LARGEST_BLOCK = 256
_VALUES_PER_BLOCK = 4_000_000
_PAIRS_PER_BLOCK = 200_000_000

# A block of attributes, the change in D that holding out each one makes (block, u, n), and the
# size of the numbers whose difference that change is (block,).
_Changes = Iterator[tuple[slice, Floats, Floats]]


@with_checkpoints
def sensitivity(
    X: ArrayLike, omega: ArrayLike, p: float = 0.5, *, progress: Progress = silent
) -> Floats:
    """SplitScore each attribute by how much holding it out changes the distances' gradient.

    This is Strickert eq. 10. A pair at distance zero adds nothing. Distances and scores no larger
    than the rounding error of computing them count as zero, so ties come out as ties.

    With one output and p = ½ a score depends only on which samples swap order. With few samples
    many scores are then exactly zero; p = 1 tells those attributes apart.

    Parameters
    ----------
    X : (n, F) samples.
    omega : (F,) or (F, u) coefficients.
    p : the power of the squared distance (Strickert eq. 5): ½ for distances, 1 for their squares.
    progress : called with the share of the work done.

    Returns
    -------
    (F,) scores, from 0 up. A higher score marks a more influential attribute.
    """
    data, columns = data_and_coefficients(X, omega)
    check_progress(progress)
    p = positive_number(p, "p", "Use 0.5 for distances, or 1 for squared distances.")
    if len(data) < 2:
        raise InputError("X has 1 sample, but sensitivity compares pairs. Give at least 2.")

    in_block = min(_VALUES_PER_BLOCK, min(_LARGEST_BLOCK, len(columns)) * max(data.shape))
    copies = 6 + 4 * (in_block + columns.size) / data.size
    memory.require_for_data(data.shape, copies, "The sensitivity on")
    progress(0.0)
    attributes = np.ascontiguousarray(centred(data).T)
    spreads = np.linalg.norm(attributes, axis=1)
    used = np.flatnonzero(columns.any(axis=1) & (spreads > 0))
    scores = np.zeros(len(columns))
    if len(used) == 0:
        progress(1.0)
        return scores

    with np.errstate(over="ignore", invalid="ignore"):
        if p == 1:
            changes = _quadratic_changes(attributes[used], columns[used])
        else:
            changes = _changes(attributes[used], _full_column_rank(columns[used]), p)
        for block, change, size in changes:
            held_out = used[block]
            gradient = change.reshape(-1, len(data)) @ attributes.T
            gradient = gradient.reshape(len(held_out), -1, len(columns))
            gradient[np.arange(len(held_out)), :, held_out] = 0.0
            gradient *= np.abs(gradient) > _ROUNDING * size[:, None, None] * spreads
            scores[held_out] = 4 * p * _norms(gradient)
            if not (np.isfinite(size).all() and np.isfinite(scores[held_out]).all()):
                raise InputError(
                    f"The scores are too large to represent at p = {p:g}. "
                    "Lower p, or scale X or omega down."
                )
            progress(min(block.stop / len(used), 1.0))
    return scores


def band_sensitivity(X: Floats, omega: Floats, bands: Ints, p: float) -> Floats:
    """Strickert eq. 10 with each of the bands (k, 2) held out as a whole, (k,)."""
    X = centred(X)

    def gradient(kept: Bools) -> Floats:
        Z = (X[:, kept] @ omega[kept]).T[None]
        if p == 1:
            return len(X) * Z[0]
        return _gradients(Z, _ROUNDING * np.abs(Z).max(axis=(1, 2)), p)[0]

    complete = gradient(np.ones(len(omega), dtype=bool))
    others = (~covered(band[None], len(omega)) for band in bands)
    return np.array([4 * p * np.linalg.norm((complete - gradient(k)) @ X[:, k]) for k in others])


def _gradients(Z: Floats, tolerances: Floats, p: float) -> Floats:
    """D for each of the projections Z (m, u, n). Distances within the tolerance count as zero."""
    if Z.shape[1] == 1 and p == 0.5:
        return _rank_gradients(Z, tolerances)
    from omegalens.posterior.pair_kernel import pair_gradients

    return pair_gradients(np.ascontiguousarray(Z), tolerances, p)


def _quadratic_changes(attributes: Floats, omega: Floats) -> _Changes:
    """For p = 1, D = nZ, so holding out l changes it by n x_l ω_l, and only ‖ω_l‖ matters."""
    factors = attributes.shape[1] * np.linalg.norm(omega, axis=1)
    for block in _blocks(len(omega), _VALUES_PER_BLOCK // max(attributes.shape)):
        change = (factors[block, None] * attributes[block])[:, None, :]
        yield block, change, _norms(change)


def _changes(attributes: Floats, omega: Floats, p: float) -> _Changes:
    """The changes in D for any p, from `attributes` (F, n) and `omega` (F, u).

    A held-out projection is added up from the other attributes, element by element. Rows that
    agree in those then agree to the last bit, which neither Z − x_l ω_l nor BLAS guarantees.
    """
    samples, outputs = attributes.shape[1], omega.shape[1]
    by_rank = outputs == 1 and p == 0.5
    max_size = _VALUES_PER_BLOCK // (max(attributes.shape) * outputs)
    if not by_rank:
        max_size = min(max_size, _PAIRS_PER_BLOCK // (samples**2 * outputs))
    blocks = _blocks(len(omega), max_size)
    in_block = len(omega[blocks[0]]) * (4 * len(omega) + 8 * samples)
    memory.require(
        outputs * (3 * len(blocks) * samples + in_block) + 4 * attributes.size,
        f"The sensitivity of {outputs:,} outputs on {samples:,} samples",
        "Use p = 1, or a mapping with fewer outputs, such as a Λ of lower rank.",
    )

    def terms(block: slice) -> Floats:
        return omega[block, :, None] * attributes[block, None, :]

    roundings = _ROUNDING * np.abs(attributes).max(axis=1) * np.linalg.norm(omega, axis=1)
    tolerances = _sums_of_others(roundings)
    block_sums = np.array([terms(block).sum(axis=0) for block in blocks])
    complete = _gradients(block_sums.sum(axis=0, keepdims=True), roundings.sum(keepdims=True), p)
    for block, other_blocks in zip(blocks, _sums_of_others(block_sums), strict=True):
        held_out = _gradients(_sums_of_others(terms(block)) + other_blocks, tolerances[block], p)
        yield block, complete - held_out, _norms(complete) + _norms(held_out)


def _rank_gradients(Z: Floats, tolerances: Floats) -> Floats:
    """D for u = 1 and p = ½: the samples below each one, less those above. Z is (m, 1, n)."""
    values = Z[:, 0]
    samples = values.shape[1]
    order = np.argsort(values, axis=1)
    apart = np.diff(np.take_along_axis(values, order, axis=1), axis=1) > tolerances[:, None]
    below, above = np.zeros_like(values), np.zeros_like(values)
    steps = np.arange(1.0, samples)
    np.maximum.accumulate(apart * steps, axis=1, out=below[:, 1:])
    np.maximum.accumulate(apart[:, ::-1] * steps, axis=1, out=above[:, 1:])
    D = np.empty_like(values)
    np.put_along_axis(D, order, below - above[:, ::-1], axis=1)
    return D[:, None, :]


def _full_column_rank(omega: Floats) -> Floats:
    """ω, which has no zero row, with as many columns as its rank. No rotation changes a score."""
    if omega.shape[1] == 1:
        return omega
    # Rows of equal length keep the attributes' units from deciding the rank.
    directions = omega / np.abs(omega).max(axis=1, keepdims=True)
    _, singular, axes = np.linalg.svd(directions, full_matrices=False)
    rank = int(np.sum(singular > _ROUNDING * singular[0]))
    return omega if rank == omega.shape[1] else omega @ axes[:rank].T


def _sums_of_others(terms: Floats) -> Floats:
    """Entry l is the sum of all terms but l, along the first axis, with no subtraction."""
    sums = np.zeros_like(terms)
    np.cumsum(terms[:-1], axis=0, out=sums[1:])
    sums[:-1] += np.cumsum(terms[:0:-1], axis=0)[::-1]
    return sums


def _norms(stack: Floats) -> Floats:
    """The Frobenius norm of each matrix in a stack."""
    return np.sqrt(np.einsum("ijk,ijk->i", stack, stack))


def _blocks(count: int, max_size: int) -> list[slice]:
    size = min(max(max_size, 1), _LARGEST_BLOCK)
    return [slice(start, start + size) for start in range(0, count, size)]
