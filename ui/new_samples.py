"""The samples that a visitor has uploaded on the Apply page."""

from dataclasses import dataclass

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.reader import read


@dataclass(frozen=True)
class NewSamples:
    data: Dataset | None = None
    problem: str | None = None
    """Why the last upload was refused."""

    def replaced_by(self, files: tuple[File, ...]) -> "NewSamples":
        try:
            return NewSamples(read(files))
        except InputError as error:
            return NewSamples(self.data, str(error))
