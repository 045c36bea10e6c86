"""The samples that a visitor has uploaded on the Apply page."""

from dataclasses import dataclass, replace

from omegalens.dataset import Dataset
from omegalens.errors import InputError
from omegalens.io.file import File
from omegalens.io.options import ReadOptions
from omegalens.io.reader import read_new_samples


@dataclass(frozen=True)
class NewSamples:
    data: Dataset | None = None
    problem: str | None = None
    """Why the last upload was refused."""
    files: tuple[File, ...] = ()
    options: ReadOptions | None = None
    """The reading options of the model that the files were read for."""

    def replaced_by(self, files: tuple[File, ...], options: ReadOptions) -> "NewSamples":
        try:
            return NewSamples(read_new_samples(files, options, ReadOptions()), None, files, options)
        except InputError as error:
            return replace(self, problem=str(error))

    def read_for(self, options: ReadOptions) -> "NewSamples":
        """Another model may take other columns for its features and names."""
        if not self.files or options == self.options:
            return self
        return replace(self.replaced_by(self.files, options), options=options)
