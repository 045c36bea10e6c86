"""A report opens on one sentence, which is true of its tables."""

from dataclasses import replace

import numpy as np
import pytest

import omegalens as ol
from omegalens.report.page import report_html
from omegalens.report.sections import conclusion
from tests.report.saved import saved_after

CLUSTERS, SPECTRA = ol.make_clusters(), ol.make_spectra(samples=40, channels=30)


def _value(saved, table, measure, column):
    return saved.tables[table].frame().set_index("measure").loc[measure, column]


def test_of_training():
    saved = saved_after(CLUSTERS, "train")
    accuracy = _value(saved, "training", "held-out accuracy", "value")
    held_out = len(saved.results["prepare"].test)
    assert f"gets {accuracy:.1%} of {held_out} held-out samples right" in conclusion(saved)
    assert f"<p><b>{conclusion(saved)}</b></p>" in report_html(saved)


def test_of_training_on_all_rows():
    assert "None was held out" in conclusion(
        saved_after(CLUSTERS, "train", preparation__held_out=0.0)
    )


def test_of_regularizing():
    saved = saved_after(SPECTRA, "regularize", regularization__strength=50.0)
    before, after = _value(saved, "regularization", "RMSE, held out", ["before", "after"])
    assert conclusion(saved).endswith(f"the held-out RMSE from {before:.3g} to {after:.3g}.")


def test_a_validation_leads_before_the_one_split():
    saved = saved_after(
        CLUSTERS, "bands", "validate", validation__repeats=1, validation__choose_mu=False
    )
    assert f"{saved.all_facts()['scores']['balanced accuracy'][0]:.3f}" in conclusion(saved)
    assert "the best baseline" in conclusion(saved)


def test_a_useless_calibration_leads_with_its_warning():
    shuffled = replace(SPECTRA, y=np.random.default_rng(0).permutation(SPECTRA.y))
    saved = saved_after(shuffled, "calibrate", calibration__repeats=1)
    assert conclusion(saved).startswith("Do not rely on this model")


@pytest.mark.parametrize(("excluded", "why"), [((1,), " that repeat others"), ((1, 2), "")])
def test_of_the_data_alone(excluded, why):
    X = SPECTRA.X.copy()
    X[1] = X[0]
    saved = saved_after(replace(SPECTRA, X=X), "prepare", preparation__excluded=excluded)
    assert conclusion(saved).startswith(
        f"{40 - len(excluded)} samples with 30 features ({len(excluded)} more row"
    )
    assert f"Rows excluded{why}: 2" in " ".join(saved.results["prepare"].notes)
