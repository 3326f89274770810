"""What the figures share."""

import io

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"

_COLOURS = (BLUE, ORANGE, GREEN, PINK, "#56B4E9", "#D55E00", "#000000", "#888888")
LINE_STYLES = list(zip(_COLOURS, "os^Dv*Pp", strict=True))
# A name with dollar signs in it is text, not a formula.
matplotlib.rcParams["text.parse_math"] = False


def new_figure(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot()


def saved(figure: Figure, title: str, simulated: bool, file_type: str = "png") -> bytes:
    figure.suptitle(title + " (simulated data)" * simulated)
    figure.savefig(file := io.BytesIO(), dpi=130, format=file_type)
    return file.getvalue()
