"""Turns a missing package into advice on what to install."""

from collections.abc import Iterator
from contextlib import contextmanager

from mlgo._errors import MissingPackageError


@contextmanager
def needs(package: str, purpose: str) -> Iterator[None]:
    """Wraps the imports of `package`, as pip names it."""
    try:
        yield
    except ImportError as error:
        raise MissingPackageError(
            f"{purpose} needs {package} ({error}). Install it with: pip install {package}"
        ) from error
