"""Fills the report's templates. All text is escaped on its way into the page."""

from mlgo._core import printable
from mlgo._optional import needs
from mlgo._training.report.palette import FAMILY_COLOURS
from mlgo._training.timings import one_line

with needs("jinja2", "the report"):
    import jinja2


def render(**values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mlgo._training.report"),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "one_line": one_line,
        "percent": "{:.1%}".format,
        "tenths": "{:,.1f}".format,
        "whole": "{:,}".format,
    }
    environment.globals["family_colours"] = FAMILY_COLOURS
    return environment.get_template("page.html").render(values)


def _without_controls(value: object) -> object:
    # What a macro returns is a subclass of str, and is escaped already.
    return printable(value) if type(value) is str else value
