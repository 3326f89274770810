"""The explorer as one file that needs no network."""

import base64
import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from listn.analysis.lexicon import EMERGING_RATIO
from listn.model.embeddings import Embeddings
from listn.report.data import Usage, describe_evaluation, describe_subgroups, describe_terms
from listn.scoring.counts import read_steps
from listn.scoring.recommended import PART_NAMES
from listn.store import read_json, read_parquet

_HERE = Path(__file__)
_TEMPLATE = _HERE.with_name("page.html")
_STYLE = _HERE.with_name("page.css")
_SCRIPTS = (
    _HERE.with_name("parts.js"),
    _HERE.with_name("lexicon.js"),
    _HERE.with_name("sections.js"),
)


def _chart_library() -> str:
    """BokehJS, from the installed package. Importing Bokeh itself would take a second."""
    spec = find_spec("bokeh")
    assert spec and spec.origin
    folder = Path(spec.origin).parent / "server" / "static" / "js"
    return "\n".join(
        (folder / name).read_text("utf-8") for name in ("bokeh.min.js", "bokeh-api.min.js")
    )


def _picture(path: Path | None) -> str | None:
    return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode() if path else None


def render(data: dict[str, Any]) -> str:
    parts = {
        "style": _STYLE.read_text("utf-8"),
        "library": _chart_library().replace("</script", "<\\/script"),
        # With no < in it, no word or name can end the element that holds the data.
        "data": json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        "script": "\n".join(path.read_text("utf-8") for path in _SCRIPTS),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _TEMPLATE.read_text("utf-8"))


def write_page(
    evidence: Path,
    signals: Path,
    subgroups: Path,
    embeddings: Path,
    presence: list[Path],
    account: Path,
    filters: Path,
    figure1: Path,
    figure2: Path | None,
    table2: Path | None,
    by_seed: Path | None,
    labels: Path | None,
    page: Path,
    settings: dict[str, Any],
) -> None:
    min_members, read = settings["report"]["min_members"], read_json(account)
    shown = (
        read_parquet(evidence).filter(pl.col.users >= min_members).head(settings["report"]["terms"])
    )
    usage, fit = (
        Usage(subgroups, shown["row"].to_numpy(), min_members),
        Embeddings(embeddings).record,
    )
    data = {
        "simulated": read["simulated"],
        "account": {name: read[name] for name in ("posts_read", "posts_kept", "dropped")},
        "filters": read_json(filters),
        "settings": settings,
        "periods": usage.periods,
        "emerging_ratio": EMERGING_RATIO,
        "signals": PART_NAMES,
        "terms": describe_terms(shown, signals, usage),
        "subgroups": describe_subgroups(shown, subgroups, read_steps(presence), usage),
        "fit": {name: fit[name] for name in ("unit", "measure", "losses", "converged")},
        "figures": [_picture(figure1), _picture(figure2)],
        "evaluation": table2
        and by_seed
        and labels
        and describe_evaluation(table2, by_seed, labels),
    }
    page.write_text(render(data), encoding="utf-8")
