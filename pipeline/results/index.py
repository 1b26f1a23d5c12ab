"""reports/index.html."""

from pathlib import Path
from typing import Any

from matplotlib.ticker import MaxNLocator

from ..reading.corpus.audit import LABELS
from .breakdowns import bar_tables
from .figures import draw_figures
from .html_pages import write_page
from .labels import TITLES, p_value, setting, shown_metrics
from .paper_tables import beside_published, names_table, other_published
from .samples import draw_samples, marked
from .score_tables import contradicted_table
from .terminal import notes
from .words import DIAGNOSTICS, HEADLINE_IS_FIRST, TERMS, answer, describe, why_not_shuffled


def _cider_ticks(systems: dict[str, Any]) -> list[float]:
    """Round numbers from 0 to past the highest interval."""
    highest = max(system["intervals"].get("cider", [0, 0])[1] for system in systems.values())
    return list(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]).tick_values(0, highest or 1))


def write_index(report: dict[str, Any], data: Path, results: Path, gallery: int, path: Path) -> None:
    """The whole report as one page, with `gallery` test photos."""
    systems = report["systems"]
    diagnostics = {
        name: system["scores"]
        | {"unseen_cider": system["article_not_in_training"].get("cider")}
        | {"shuffle_cost": (system.get("shuffle_cost") or {}).get("difference")}
        for name, system in systems.items()
    }
    measured = [key for key in DIAGNOSTICS if any(scores.get(key) is not None for scores in diagnostics.values())]
    if not report["split"]["leaked_test_photos"]:  # every article is unseen, so the column would repeat CIDEr
        measured = [key for key in measured if key != "unseen_cider"]
    write_page(
        path,
        "index.html",
        report=report,
        systems=systems,
        setting=setting(report),
        answer=answer(report),
        descriptions={name: describe(system) for name, system in systems.items()},
        terms=TERMS,
        diagnostics=diagnostics,
        diagnostic_terms={key: DIAGNOSTICS[key] for key in measured},
        bar_tables=bar_tables(systems),
        metrics={metric: TITLES[metric] for metric in shown_metrics(report)},
        ticks=_cider_ticks(systems),
        not_shuffled={name: why_not_shuffled(system) for name, system in systems.items()},
        headline_is_first=HEADLINE_IS_FIRST,
        p_value=p_value,
        notes=notes(report),
        audit={label: report["corpus"][key] for key, label in LABELS.items() if report["corpus"].get(key) is not None},
        figures=draw_figures(report),
        samples=draw_samples(data, results, list(systems), gallery, seed=0),
        marked=marked,
        beside=beside_published(report),
        contradicted=contradicted_table(report),
        names_table=names_table(report),
        published=other_published(report),
    )
