"""The `mlgo` command: runs the verbs that need Python, and hands the others to the program."""

import io
import os
import signal
import sys
from typing import NoReturn

from mlgo._cli.console import escaped
from mlgo._cli.verbs import VERBS, run_verb
from mlgo._errors import Error, ParseError
from mlgo._program import program

#: Set for the program. It never hands a verb back, so only this script can meet it again.
_HANDED_OVER = "_MLGO_HANDED_OVER"


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The name of a device or a file need not fit the locale's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    sys.exit(run(sys.argv[1:]))


def run(words: list[str]) -> int:
    """Returns the exit status."""
    try:
        if not words or words[0] not in VERBS:
            _become_program(words)
        run_verb(words)
        sys.stdout.flush()
        return 0
    except ParseError as error:
        place = f"{error.file}:{error.line}:{error.column}"
        print(escaped(f"{place}: {error.reason}\n{error.excerpt}").rstrip(), file=sys.stderr)
    except BrokenPipeError:
        _die_of(signal.SIGPIPE)
    except (Error, OSError) as error:
        print(escaped(f"mlgo: {error}"), file=sys.stderr)
    except MemoryError:
        print("mlgo: out of memory", file=sys.stderr)
    except KeyboardInterrupt:
        _die_of(signal.SIGINT)
    return 1


def _become_program(words: list[str]) -> NoReturn:
    if _HANDED_OVER in os.environ:
        raise Error(
            f"{program()} leads back to mlgo's Python script, which would run itself for ever. "
            "Unset MLGO_PROGRAM, or name the compiled program in it"
        )
    # Python ignores these, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execve(program(), [program(), *words], {**os.environ, _HANDED_OVER: "1"})


def _die_of(number: signal.Signals) -> None:
    """Ends at once, as a shell expects, with no traceback and no wait for running fits."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


if __name__ == "__main__":
    main()
