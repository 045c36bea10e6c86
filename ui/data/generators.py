"""The controls of the synthetic data: their ranges, and what each does in a line."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from omegalens.settings import Setting
from ui.widgets.binding import bound


def number(label: str, low: float, high: float, step: float, help: str) -> Setting:
    """A number from `low` to `high`; a whole one where `step` is an int."""
    return Setting(label, help, slider=(low, high, step))


SEED = number("Seed", 0, 9999, 1, "The same seed draws the same points.")
CLUSTERS = {
    "classes": number("Classes", 2, 6, 1, "How many labels there are."),
    "elongation": number(
        "Elongation", 1.0, 10.0, 0.1, "A cluster's longest axis over its shortest."
    ),
    "rotation": number(
        "Rotation (°)", 0, 180, 1, "At 0° two clusters lie side by side, at 90° end to end."
    ),
    "overlap": number("Overlap", 0.0, 1.0, 0.01, "From cleanly apart to heavily mixed."),
    "dimensions": number("Dimensions", 2, 10, 1, "The features that the clusters span."),
    "twist": number("Twist (°)", 0, 180, 1, "Each further cluster turns by this much more."),
    "clusters_per_class": number("Clusters a class", 1, 3, 1, "Clusters that share a label."),
    "samples_per_class": number("Samples a class", 8, 200, 1, "Points drawn for each label."),
    "label_noise": number(
        "Label noise", 0.0, 0.5, 0.01, "The share of points given a wrong label."
    ),
    "noise_features": number(
        "Noise features", 0, 40, 1, "Further features that say nothing of the label."
    ),
    "batch_shift": number(
        "Batch shift", 0.0, 20.0, 0.5, "Above 0, two batches lie this far apart along x2."
    ),
    "batch_agreement": number(
        "Batch agreement", 0.5, 1.0, 0.01, "With a shift, the share of a class in its own batch."
    ),
    "seed": SEED,
}
SPECTRA = {
    "samples": number("Samples", 20, 500, 1, "How many spectra to make."),
    "channels": number("Channels", 50, 1000, 10, "Points on the wavelength axis."),
    "noise": number("Noise", 0.0, 0.1, 0.005, "On each channel; the tallest band is 1."),
    "instrument": number(
        "Instrument", 1, 2, 1, "The second measures the same samples differently."
    ),
    "seed": SEED,
}


def widget(control: Setting, key: str, value: float, take: Callable[[Any], object]) -> None:
    kind = st.number_input if control is SEED else st.slider
    limits = dict(zip(("min_value", "max_value", "step"), control.slider or (), strict=True))
    bound(kind, control.label, key, value, take, help=control.help, **limits)


def defaults(generator: Any, controls: dict[str, Setting]) -> dict[str, float]:
    """The default of each control, from the generator's signature."""
    return {name: generator.__kwdefaults__[name] for name in controls}
