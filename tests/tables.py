"""Data sets written as a person would upload them."""

import pandas as pd


def as_frame(data):
    table = pd.DataFrame(data.X, columns=list(data.feature_names))
    table.insert(0, data.target_name, data.y)
    return table


def as_csv(data):
    return as_frame(data).to_csv(index=False, lineterminator="\n")
