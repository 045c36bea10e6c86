"""Regularize, standardize and assess a linear mapping, from its coefficients and the data alone.

"Strickert" is M. Strickert and M. Seifert, "Posterior regularization and attribute assessment of
under-determined linear mappings".

==========  ======================  ====================================================
Strickert   Here                    Meaning
==========  ======================  ====================================================
N, M, u     n, F, u                 the numbers of samples, features and outputs
X           ``X``                   the samples, (n, F)
ω, ω*       ``omega``               the given and the regularized coefficients, (F, u)
p = Xω      ``Z``                   the projections
v, v*       ``given``, ``v``        one column of ω and of ω*, in the row space of X
λ           ``multiplier``          the Lagrange multiplier
α           ``alpha``               the weight of the constraint
1/(λα)      γ, ``strength``         the equivalent ridge penalty
G           ``objective``           the squared norm of the Lagrangian's gradient
U           ``weighted_residual``   αXᵀX(v − v*)
Ω = ωωᵀ     Λ                       the metric; Ω in ``lvq`` is Strickert's ω
p           ``p``                   the power of the squared distance
V           4p DᵀX                  the gradient of all distances; D: ``pair_gradients``
s_l         ``scores``              the sensitivity of attribute l
==========  ======================  ====================================================

===========  =============================  ======================================================
Strickert    What                           Where
===========  =============================  ======================================================
eq. 1        The minimum, in closed form    ``posterior/shrinkage.py``: ``Shrinkage``
eq. 1        The search for a saddle point  ``posterior/lagrange.py``: ``lagrange_search``
eq. 2–4      G and its gradient             ``posterior/lagrange.py``: ``objective_and_gradient``
§2.2         Standardization                ``posterior/standardization.py``: ``standardize``
eq. 5, 7, 8  The sum over pairs of samples  ``posterior/pair_kernel.py``: ``pair_gradients``
eq. 10       The sensitivity                ``posterior/sensitivities.py``: ``sensitivity``
§3           Neighbourhood quality          ``posterior/neighbourhood.py``: ``neighbourhood_loss``
§3           The pseudoinverse              ``linear/least_squares.py``: ``pseudoinverse``
§3           Correlative matrix mapping     ``linear/cmm.py``: ``correlative_mapping``
===========  =============================  ======================================================

The paper ends by naming the ℓ1 norm as the next step. ``posterior/selection.py`` takes it, with the
lasso for a few channels, and the learned prior of ``posterior/windows.py`` for a few bands.

Eq. 6 and 9 belong to the paper's argument, and are not computed.
"""
