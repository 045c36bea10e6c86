"""The parts of the Report page, which Apply uses too."""
