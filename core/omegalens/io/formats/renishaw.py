"""The text exports of Renishaw WiRE, whose names start with "#" and stand two tabs apart."""

import re
from dataclasses import replace

from omegalens.dataset import Dataset
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.tabular import from_text

HEADER = re.compile(rb"(?:#\w+\t+)*#Wave\t+#Intensity\t*(?=[\r\n])")


def read_renishaw(file: File, options: ReadOptions) -> Dataset:
    """A single spectrum, or a map or series with one line a point."""
    content = HEADER.sub(lambda m: b"\t".join(re.findall(rb"\w+", m[0])), file.content, count=1)
    data = from_text(File(file.name, content), options)
    return replace(data, understood={**data.understood, "format": "Renishaw WiRE text"})
