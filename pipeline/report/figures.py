"""The report's figures, as SVG."""

import io
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import MaxNLocator

from pipeline.evaluation.diagnostics import COVERAGE_BINS, LENGTHS

# Okabe and Ito's colours, which stay apart for colour-blind readers; then hatched.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#e69f00", "#cc79a7", "#56b4e9", "#666666", "#c5b800")
_STYLE: Any = {
    "svg.hashsalt": "newscap",  # else the ids, and so the page's bytes, differ on every run
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": cycler(color=_COLOURS),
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
        axes.plot([epoch["epoch"] for epoch in epochs], [epoch[key] for epoch in epochs], marker=".", label=label)
    axes.axvline(curve["best_epoch"], color="#999999", linestyle=":", label="kept")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return _svg(axes)


def _bars(groups: Sequence[str], series: dict[str, list[float]], x_label: str, y_label: str) -> bytes:
    axes, width = _axes(x_label, y_label, (4.4, 2.8 + 0.1 * len(series))), 0.8 / len(series)
    for index, (name, values) in enumerate(series.items()):
        offset, hatch = width * (index - (len(series) - 1) / 2), "///" if index >= len(_COLOURS) else None
        axes.bar(np.arange(len(groups)) + offset, values, width, label=name, hatch=hatch)
    axes.set_xticks(range(len(groups)), groups)
    axes.set_xlim(-0.5, len(groups) - 0.5)
    axes.figure.legend(loc="outside lower center", ncols=2, fontsize=9)
    return _svg(axes)


def _recall(recall: dict[str, Any], label: str) -> bytes:
    axes = _axes("Sentences, k", f"Recall of {label}, %")
    for way in ("retrieved", "first", "random"):
        axes.plot(range(1, len(recall[way]) + 1), recall[way], marker=".", label=f"{way} k")
    axes.axhline(recall["article"], color="#999999", linestyle=":", label="whole article")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return _svg(axes)


def _by_length(system: dict[str, Any]) -> list[float]:
    return [system["by_article_sentences"][label].get("cider", np.nan) for label in LENGTHS]


def _retrieval_gains(systems: dict[str, Any]) -> dict[str, list[float]]:
    """For each system that reads random sentences, what its twin gains by retrieving them."""

    def twin(settings: dict[str, Any]) -> dict[str, Any]:
        return {**settings, "sentences": None, "repeats": None}

    return {
        f"{name} over {other}": np.subtract(_by_length(system), _by_length(random)).tolist()
        for name, system in systems.items()
        for other, random in systems.items()
        if (system["system"].get("sentences"), random["system"].get("sentences")) == ("retrieved", "random")
        and twin(system["system"]) == twin(random["system"])
    }


def draw_figures(report: dict[str, Any]) -> dict[str, list[tuple[str, bytes]]]:
    """Titled figures, by section of the page."""
    systems = report["systems"]
    with matplotlib.rc_context(_STYLE):
        papers = []
        if coverage := {
            name: shares for name, system in systems.items() if (shares := system["coverage_ne_distribution"])
        }:
            bins = [
                f"{100 * index // COVERAGE_BINS}–{100 * (index + 1) // COVERAGE_BINS}" for index in range(COVERAGE_BINS)
            ]
            title = "How many of a reference's names a caption covers, as in Yang and Okazaki's Figure 3"
            papers.append((title, _bars(bins, coverage, "Coverage_NE, %", "Captions, %")))
        lengths = {name: _by_length(system) for name, system in systems.items()}
        papers.append(("CIDEr by article length", _bars(list(LENGTHS), lengths, "Sentences in the article", "CIDEr")))
        if gains := _retrieval_gains(systems):
            title = "What retrieval gains over random sentences, as in ICECAP's Figure 3"
            papers.append((title, _bars(list(LENGTHS), gains, "Sentences in the article", "Gain in CIDEr")))
        for name, recall in report["retrieval"].items():
            for kind in ("entities", "informative_words"):
                if kind in recall["test"]:
                    label = kind.replace("_", " ")
                    title = f"A caption's {label} in k sentences (retriever {name}), as in ICECAP's Figure 4"
                    papers.append((title, _recall(recall["test"][kind], label)))
        return {"analysis": papers, "curves": [(name, _curve(curve)) for name, curve in report["curves"].items()]}
