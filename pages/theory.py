"""The equations of both papers, beside figures that move."""

import numpy as np
import streamlit as st

from omegalens.figures.scenes import theory as theory_scenes
from omegalens.figures.scenes.scene import Scene
from omegalens.figures.scenes.theory_cases import spectra_case
from ui import live

SCATTERS = {"1, 2, 4": [1.0, 2, 4], "−1, 0.5, 2": [-1.0, 0.5, 2], "1, 1.05, 4": [1.0, 1.05, 4]}


@st.cache_resource(show_spinner=False)
def figures() -> dict[str, Scene]:
    case = spectra_case()
    return {
        **{name: theory_scenes.stationary(np.array(c)) for name, c in SCATTERS.items()},
        "misprint": theory_scenes.misprint(np.array(SCATTERS["1, 2, 4"])),
        "shrinkage": theory_scenes.shrinkage(case),
        "sensitivity": theory_scenes.sensitivity(case),
    }


st.header("Theory")
words, picture = st.columns(2, gap="large")
words.markdown(r"""
#### Where the metric comes to rest
Matrix LVQ measures $d = x^\top \Lambda x$ from a sample to a prototype, with
$\operatorname{Tr}\Lambda = 1$. Let $x$ run from the winning prototype to the sample, and let
$\psi = +1$ if their classes agree, else $-1$. Training rests at

$$C = \langle \psi\, x x^\top \rangle, \qquad \Lambda = \mu\,(C - \kappa I)^{-1},$$

where $\kappa$, below C's lowest eigenvalue $c_1$, makes the trace 1.

- At **μ = 0**, Λ collapses onto the eigenvector of $c_1$.
- For **small μ**, direction $k$ gets the share $\mu / (c_k - c_1)$.
- At the **Mahalanobis point** $\mu = 1/\operatorname{Tr} C^{-1}$, $\Lambda \propto C^{-1}$.
- For **large μ**, Λ becomes the Euclidean metric.

This assumes that the winners no longer change, and it takes longer the closer $c_2$ is to $c_1$.
So the other pages draw the theory *over* what was trained, never in its place.
""")
with picture:
    scatter = st.segmented_control("Eigenvalues of C", SCATTERS, default="1, 2, 4", required=True)
    live.show(figures()[scatter], "stationary", height="330px")

st.divider()
words, picture = st.columns(2, gap="large")
words.markdown(r"""
#### The learning rule, and a misprint
With $\Lambda = \Omega\Omega^\top$, each sample moves the winner's matrix, which is then normalised:

$$\Omega \leftarrow \Omega - \eta\,\psi\, x x^\top \Omega + \eta\mu\,\Omega^{-\top}$$

Equations 11 and 13 of Biehl et al. print the last term as $-\mu\,\Omega^{-\top}$. Their equation 21
has $+\eta\mu$, and only that arrives at the Λ above. Multiplied out, the step needs no inverse:

$$\Lambda \leftarrow (I - \eta\psi x x^\top)\,\Lambda\,(I - \eta\psi x x^\top) + 2\eta\mu I$$
""")
with picture:
    live.show(figures()["misprint"], "misprint", height="260px")

st.divider()
words, picture = st.columns(2, gap="large")
words.markdown(r"""
#### Posterior regularization
With fewer samples than features, many coefficient vectors ω give the same predictions $X\omega$.
From $X = USV^\top$,

$$\omega^* = V \operatorname{diag}\!\left(\frac{s^2}{s^2 + \gamma}\right) V^\top \omega$$

At γ = 0 this is the shortest of them. A larger γ also damps the directions in which the data
barely vary, which smooths the curve. Strickert and Seifert get that smoothing from a search that
stops early.
""")
with picture:
    live.show(figures()["shrinkage"], "shrinkage", height="260px")

st.divider()
words, picture = st.columns(2, gap="large")
words.markdown(r"""
#### Attribute sensitivity
With $z = x\omega$, the gradient of all pairwise distances is

$$V = 2p \sum_{i,j} \lVert z_i - z_j \rVert^{2p-2} (z_i - z_j)^\top (x_i - x_j)$$

An attribute's score is how much $V$ changes when its coefficients are set to zero. For one output
and p = ½, that happens only if two samples swap order.

A misprint: the sum after the paper's equation 8 is $2(n^2 - n)\operatorname{cov} X$, twice what is
printed, since each pair counts in both orders.
""")
with picture:
    live.show(figures()["sensitivity"], "sensitivity", height="260px")

st.caption(
    "M. Biehl, B. Hammer, F.-M. Schleif, P. Schneider and T. Villmann, Machine Learning Reports "
    "01/2009. M. Strickert and M. Seifert, “Posterior regularization and attribute assessment of "
    "under-determined linear mappings”."
)
