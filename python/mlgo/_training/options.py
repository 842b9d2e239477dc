"""What a user may change about training."""

from dataclasses import dataclass

from mlgo._errors import Error


@dataclass(frozen=True, kw_only=True)
class Options:
    #: The IP to write the trees under. Default: each device's own.
    ip: str | None = None
    #: Keeps the candidates in whose printed config and launch this regular expression is found.
    only: str | None = None
    #: The most candidates for each IP, data type and RHS use.
    max_kernels: int = 24
    #: The most regions that shapes are divided into, before pins.
    max_leaves: int = 1000
    #: Shapes that are made up near each measured one, for the trees to grow on.
    probes: int = 60
    #: Gives a measured shape its winner, by exact tests, where the trees would miss it.
    pins: bool = True
    #: For cross-validation; 0 skips it.
    folds: int = 5
    seed: int = 0
    #: Fits that run at once. It has no effect on the result. Default: the cores, up to 6.
    jobs: int | None = None

    def __post_init__(self) -> None:
        least = {"max_kernels": 1, "max_leaves": 1, "probes": 1, "folds": 0, "seed": 0, "jobs": 1}
        for name, bound in least.items():
            value = getattr(self, name)
            if name == "jobs" and value is None:
                continue
            if not hasattr(value, "__index__") or value < bound:
                raise Error(f"{name} must be a whole number of {bound} or more, not {value!r}")
        if self.folds == 1:
            raise Error("folds must be 0, or 2 or more")
        if not isinstance(self.pins, bool):
            raise Error(f"pins must be true or false, not {self.pins!r}")
        for name in ("ip", "only"):
            if not isinstance(getattr(self, name), str | None):
                raise Error(f"{name} must be text, not {getattr(self, name)!r}")
