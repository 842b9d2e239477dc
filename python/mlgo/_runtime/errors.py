"""Refusals that can be caught as `mlgo.Error` or as Python's own kind."""

from mlgo._errors import Error


class ArgumentTypeError(Error, TypeError):
    """An argument of the wrong class or data type."""


class ArgumentValueError(Error, ValueError):
    """Sizes, strides or options that cannot be right."""
