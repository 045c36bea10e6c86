"""The works that a methods paragraph can cite."""

REFERENCES = {
    "Barnes et al. 1989": "R. J. Barnes, M. S. Dhanoa and S. J. Lister (1989). Standard normal "
    "variate transformation and de-trending of near-infrared diffuse reflectance spectra. Applied "
    "Spectroscopy 43(5), 772–777.",
    "Benjamini and Hochberg 1995": "Y. Benjamini and Y. Hochberg (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. Journal of the Royal "
    "Statistical Society B 57(1), 289–300.",
    "Biehl et al. 2009": "M. Biehl, B. Hammer, F.-M. Schleif, P. Schneider and T. Villmann (2009). "
    "Stationarity of matrix relevance learning vector quantization. Machine Learning Reports "
    "01/2009.",
    "Bunte et al. 2008": "K. Bunte, P. Schneider, B. Hammer, F.-M. Schleif, T. Villmann and "
    "M. Biehl (2008). Discriminative visualization by limited rank matrix learning. Machine "
    "Learning Reports 03/2008.",
    "Dieterle et al. 2006": "F. Dieterle, A. Ross, G. Schlotterbeck and H. Senn (2006). "
    "Probabilistic quotient normalization as robust method to account for dilution of complex "
    "biological mixtures. Analytical Chemistry 78(13), 4281–4290.",
    "Geladi et al. 1985": "P. Geladi, D. MacDougall and H. Martens (1985). Linearization and "
    "scatter-correction for near-infrared reflectance spectra of meat. Applied Spectroscopy "
    "39(3), 491–500.",
    "Hammer and Villmann 2002": "B. Hammer and T. Villmann (2002). Generalized relevance learning "
    "vector quantization. Neural Networks 15, 1059–1068.",
    "Kohonen 1997": "T. Kohonen (1997). Self-Organizing Maps. Springer.",
    "Ledoit and Wolf 2004": "O. Ledoit and M. Wolf (2004). A well-conditioned estimator for "
    "large-dimensional covariance matrices. Journal of Multivariate Analysis 88(2), 365–411.",
    "Lee and Verleysen 2010": "J. A. Lee and M. Verleysen (2010). Scale-independent quality "
    "criteria for dimensionality reduction. Pattern Recognition Letters 31(14), 2248–2257.",
    "Lövdal and Biehl 2024": "S. Lövdal and M. Biehl (2024). Iterated relevance matrix analysis "
    "(IRMA) for the identification of class-discriminative subspaces. arXiv:2401.12842.",
    "Rajalahti et al. 2009": "T. Rajalahti, R. Arneberg, F. S. Berven, K.-M. Myhr, R. J. Ulvik and "
    "O. M. Kvalheim (2009). Biomarker discovery in mass spectral profiles by means of selectivity "
    "ratio plot. Chemometrics and Intelligent Laboratory Systems 95(1), 35–48.",
    "Sato and Yamada 1996": "A. S. Sato and K. Yamada (1996). Generalized learning vector "
    "quantization. Advances in Neural Information Processing Systems 8, 423–429.",
    "Savitzky and Golay 1964": "A. Savitzky and M. J. E. Golay (1964). Smoothing and "
    "differentiation of data by simplified least squares procedures. Analytical Chemistry 36(8), "
    "1627–1639.",
    "Schneider et al. 2008": "P. Schneider, K. Bunte, H. Stiekema, B. Hammer, T. Villmann and "
    "M. Biehl (2008). Regularization in matrix relevance LVQ. Machine Learning Reports 02/2008.",
    "Schneider et al. 2009": "P. Schneider, M. Biehl and B. Hammer (2009). Adaptive relevance "
    "matrices in learning vector quantization. Neural Computation 21(12), 3532–3561.",
    # The paper itself names neither a venue nor a year.
    "Strickert and Seifert": "M. Strickert and M. Seifert. Posterior regularization and attribute "
    "assessment of under-determined linear mappings.",
    "Strickert et al. 2010": "M. Strickert, A. J. Soto and G. E. Vazquez (2010). Adaptive matrix "
    "distances aiming at optimum regression subspaces. European Symposium on Artificial Neural "
    "Networks (ESANN), 93–98.",
    "Tibshirani 1996": "R. Tibshirani (1996). Regression shrinkage and selection via the lasso. "
    "Journal of the Royal Statistical Society B 58(1), 267–288.",
}
"""By the words with which the text cites them."""


def cited_in(paragraph: str) -> list[str]:
    return [full for short, full in sorted(REFERENCES.items()) if short in paragraph]
