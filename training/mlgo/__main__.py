"""The `mlgo` command: runs the verbs that need Python, and hands the others to the program."""

import os
import signal
import sys
from typing import NoReturn

from mlgo._errors import Error, ParseError
from mlgo._program import program
from mlgo.cli.arguments import VERBS, parse
from mlgo.cli.verbs import run_verb


def main() -> NoReturn:
    sys.exit(run(sys.argv[1:]))


def run(words: list[str]) -> int:
    """Returns the exit status."""
    try:
        if not words or words[0] not in VERBS:
            _become_program(words)
        run_verb(words[0], parse(words))
        sys.stdout.flush()
        return 0
    except ParseError as error:
        place = f"{error.file}:{error.line}:{error.column}"
        print(f"{place}: {error.reason}\n{error.excerpt}".rstrip(), file=sys.stderr)
    except BrokenPipeError:
        _die_of(signal.SIGPIPE)
    except (Error, OSError) as error:
        print(f"mlgo: {error}", file=sys.stderr)
    except MemoryError:
        print("mlgo: out of memory", file=sys.stderr)
    except KeyboardInterrupt:
        _die_of(signal.SIGINT)
    return 1


def _become_program(words: list[str]) -> NoReturn:
    # Python ignores these, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(program(), [program(), *words])


def _die_of(number: signal.Signals) -> None:
    """Ends at once, as a shell expects, with no traceback and no wait for running fits."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


if __name__ == "__main__":
    main()
