"""A number and a colour for each choice, the same in every picture of a section."""

import colorsys
from collections.abc import Iterable

from mlgo._core import FAMILIES, Choice

NO_ANSWER = "#ffffff"
FAMILY_COLOURS = dict(zip(FAMILIES, ("#f2b880", "#8fc1e8", "#9bd3a2"), strict=True))
_GOLDEN_TURN = 0.381966


class Palette:
    """Neighbours in the order given get hues far apart. All are pale enough for black text."""

    def __init__(self, choices: Iterable[Choice]) -> None:
        self.numbers = {choice: at for at, choice in enumerate(dict.fromkeys(choices), 1)}

    def colour(self, choice: Choice | None) -> str:
        if choice is None:
            return NO_ANSWER
        number = self.numbers[choice]
        lightness = (0.62, 0.72, 0.82)[number % 3]
        rgb = colorsys.hls_to_rgb((0.2 + number * _GOLDEN_TURN) % 1, lightness, 0.6)
        return "#" + "".join(f"{round(255 * each):02x}" for each in rgb)
