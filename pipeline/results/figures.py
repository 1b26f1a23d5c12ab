"""The report's figures, as SVG."""

import io
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

# Each line also has its own dashes and marker, so that it needs no colour to be told apart.
_LINES = cycler(color=["#0072b2", "#d55e00", "#000000"], linestyle=["-", "--", "-."], marker=["o", "s", "^"])
_STYLE: Any = {
    "svg.hashsalt": "newscap",  # else the ids, and so the page's bytes, differ on every run
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": _LINES,
    "lines.markersize": 4,
    "legend.frameon": False,
}


def _axes(x_label: str, y_label: str, size: tuple[float, float] = (4.4, 3.0)) -> Axes:
    axes = Figure(figsize=size, layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    return axes


def _svg(axes: Axes) -> bytes:
    file = io.BytesIO()
    axes.figure.savefig(file, format="svg", metadata={"Date": None, "Creator": None})  # type: ignore[union-attr]
    return file.getvalue()


def _curve(curve: dict[str, Any]) -> bytes:
    axes, epochs = _axes("Epoch", "Loss", (3.2, 2.2)), curve["epochs"]
    for key, label in (("train_loss", "train"), ("val_loss", "val")):
        axes.plot([epoch["epoch"] for epoch in epochs], [epoch[key] for epoch in epochs], label=label)
    axes.axvline(curve["best_epoch"], color="#999999", linestyle=":", label="kept")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return _svg(axes)


def _recall(recall: dict[str, Any], label: str) -> bytes:
    axes = _axes("Sentences, k", f"Recall of {label}, %")
    for way in ("retrieved", "first", "random"):
        axes.plot(range(1, len(recall[way]) + 1), recall[way], label=f"{way} k")
    axes.axhline(recall["article"], color="#999999", linestyle=":", label="whole article")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return _svg(axes)


def draw_figures(report: dict[str, Any]) -> dict[str, list[tuple[str, bytes]]]:
    """Titled figures, by section of the page."""
    with matplotlib.rc_context(_STYLE):
        recalls = []
        for name, recall in report["retrieval"].items():
            for kind in ("entities", "informative_words"):
                if kind in recall["test"]:
                    label = kind.replace("_", " ")
                    title = f"A caption's {label} in k sentences (retriever {name}), as in ICECAP's Figure 4"
                    recalls.append((title, _recall(recall["test"][kind], label)))
        return {"recall": recalls, "curves": [(name, _curve(curve)) for name, curve in report["curves"].items()]}
