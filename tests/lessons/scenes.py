"""Reading what a scene draws."""

import base64

import numpy as np


def numbers(array):
    """With a row for each frame, if it has frames."""
    values = np.frombuffer(base64.b64decode(array["base64"]), "<f4").astype(float)
    return values.reshape(-1, array["width"]) if "width" in array else values


def readout(scene, label):
    return next(each["values"] for each in scene["readouts"] if each["label"] == label)
