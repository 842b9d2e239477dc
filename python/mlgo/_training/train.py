"""`mlgo.train` and `mlgo.defaults`."""

from collections.abc import Callable, Sequence
from typing import Any

from mlgo._training.files import Inputs, StrPath, as_paths, check_output
from mlgo._training.options import Options
from mlgo._training.readers import read_timings
from mlgo._training.tasks import Task, default_tasks, device_tasks
from mlgo._training.timings import Timings
from mlgo._training.trainer import Progress, Trained, train_all


def train(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Trained:
    """Trains trees for each IP, data type and RHS use in the measurements.

    `options` are those of `mlgo train`: ip, only, max_kernels, max_leaves, probes, pins, folds,
    seed and jobs. `progress(done, total)` is called as fits finish.
    """
    return _run(device_tasks, inputs, output, Options(**options), progress)


def defaults(
    inputs: Inputs,
    output: StrPath | None = None,
    *,
    progress: Progress | None = None,
    **options: Any,
) -> Trained:
    """Trains one set of portable trees for all the devices measured. Takes what `train` takes."""
    return _run(default_tasks, inputs, output, Options(**options), progress)


def _run(
    plan: Callable[[Sequence[Timings], Options], list[Task]],
    inputs: Inputs,
    output: StrPath | None,
    options: Options,
    progress: Progress | None,
) -> Trained:
    paths = as_paths(inputs)
    check_output(output, paths)
    trained = train_all(plan(read_timings(paths, options.ip), options), options, progress)
    if output is not None:
        trained.heuristics.save(output)
    return trained
