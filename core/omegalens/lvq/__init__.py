"""Matrix LVQ: two learning rules, their estimators, and the theory of the stationary matrix.

References
----------
Biehl
    M. Biehl, B. Hammer, F.-M. Schleif, P. Schneider and T. Villmann (2009). Stationarity of matrix
    relevance learning vector quantization. Machine Learning Reports 01/2009.
Schneider
    P. Schneider, M. Biehl and B. Hammer (2009). Adaptive relevance matrices in learning vector
    quantization. Neural Computation 21(12), 3532–3561.

Symbols
-------
Biehl's λ and c are our c and λ.

======  ======================  ===================================================
Biehl   Here                    Meaning
======  ======================  ===================================================
N       F, or r in the span     features
P       n                       samples
M       K                       prototypes; our M counts metrics, and is 1 or K
ξ, σ    X (Z in a span), codes  samples and their classes
w, s    prototypes, labels      prototypes and their classes
x       x, offsets              sample − prototype
ψ       psi                     +1 if their classes agree, else −1
Ω, Λ    omega, matrices         the metric Λ = ΩΩᵀ, with trace 1
η, η_w  eta, prototype_rate     the steps of the matrix and of the prototypes
μ, κ    mu, kappa               the penalty, and the shift that makes the trace 1
λ_k     c                       the eigenvalues of C, ascending
c_k     λ, spectrum             the eigenvalues of Λ, descending
======  ======================  ===================================================

Equations
---------
Paths are below `omegalens/`.

Biehl eq. 6: d = xᵀΛx
    ``lvq/model.py``: ``distances``
Biehl §2.2, step 2: w ← w + η_w ψΛx
    ``lvq/lvq1/kernels.py``: ``_move``
Biehl eqs. 7, 9, 11, 13, 21: Ω ← Ω − ηψxxᵀΩ + ημΩ⁻ᵀ, or its symmetric part
    ``lvq/lvq1/kernels.py``: ``omega_steps``
Biehl eq. 21, multiplied out: Λ ← (I − ηψxxᵀ)Λ(I − ηψxxᵀ) + 2ημI
    ``lvq/lvq1/kernels.py``: ``lambda_steps``
Biehl eqs. 15, 43: C = mean of ψxxᵀ
    ``lvq/theory.py``: ``c_matrices``
Biehl eqs. 20, 23, 26: Λ = μ(C − κI)⁻¹
    ``lvq/theory.py``: ``stationary_solution``, in public ``stationary_matrix``
Biehl eq. 27: Λ's eigenvalues μ/(c − κ), and κ such that they sum to 1
    ``lvq/theory.py``: ``stationary_spectra``
Biehl eq. 28: μ from κ, and so for a wanted effective rank
    ``lvq/theory.py``: ``mu_for_effective_rank``
Biehl eq. 29: μ = 1/Tr C⁻¹
    ``lvq/theory.py``: ``mahalanobis_point``
Biehl eqs. 30, 31: the expansion for small μ
    ``lvq/theory.py``: ``small_mu_spectrum``
Schneider's cost with Biehl's penalty: mean Φ((d⁺ − d⁻)/(d⁺ + d⁻)) − μ Σ ln det Λ
    ``lvq/gmlvq/cost.py``: ``Cost``
Biehl eq. 26 for GMLVQ: C = ∂(mean Φ)/∂Λ
    ``lvq/gmlvq/stationary.py``: ``gmlvq_solution``
"""
