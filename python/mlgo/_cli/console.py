"""What is shown on a terminal. Progress and warnings go to standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from mlgo._core import printable
from mlgo._optional import needs


def escaped(text: str) -> str:
    """Names from files may hold control characters, which a terminal would obey."""
    return "\n".join(map(printable, text.split("\n")))


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, as a progress bar replaces the stream to keep its own line last.
        kind = "warning: " if record.levelno >= logging.WARNING else ""
        print(f"mlgo: {kind}{escaped(record.getMessage())}", file=sys.stderr)


@contextmanager
def messages() -> Iterator[None]:
    log, handler = logging.getLogger("mlgo"), _Messages()
    level = log.level
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, shown only while there is work; elsewhere, a line for each step."""
    if not sys.stderr.isatty():
        yield lambda done, total: print(f"{title}: {done}/{total}", file=sys.stderr)
        return

    with needs("rich", "the progress bar"):
        from rich.console import Console
        from rich.progress import Progress, TimeElapsedColumn

    bar = Progress(
        *Progress.get_default_columns(),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(title)
    with ExitStack() as showing:

        def show(done: int, total: int) -> None:
            if done == 0:
                bar.reset(task)
                showing.enter_context(bar)
            bar.update(task, completed=done, total=total)
            if done == total:
                showing.close()

        yield show
