"""The version of this release. `fence.__version__` repeats it."""

RELEASE = "0.1.0"
