"""The explorer as one file that needs no network."""

import base64
import json
import re
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import polars as pl

from listn.explorer.data import Usage, describe_subgroups, describe_terms
from listn.lexicon.credits import credits
from listn.lexicon.wording import KINDS
from listn.values import EMERGING_RATIO, Census, Embeddings, Lexicon, Subgroups, Vocabulary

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


def _picture(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def pictures(figure1: list[bytes], figure2: bytes, table3: pl.DataFrame) -> dict[str, Any]:
    """Section 8. Figure 1 may be left out, and one category has nothing to be compared with."""
    compared = table3.height > 1
    return {
        "figures": [next(map(_picture, figure1), None), _picture(figure2) if compared else None],
        "table3": table3.select("category", "top_words").rows() * compared,
    }


def render(data: dict[str, Any]) -> str:
    parts = {
        "style": _STYLE.read_text("utf-8"),
        "library": _chart_library().replace("</script", "<\\/script"),
        # With no < in it, no word or name can end the element that holds the data.
        "data": json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c"),
        "script": "\n".join(path.read_text("utf-8") for path in _SCRIPTS),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _TEMPLATE.read_text("utf-8"))


def page_data(
    lexicon: Lexicon,
    signals: pl.DataFrame,
    subgroups: Subgroups,
    presence: pl.DataFrame,
    census: Census,
    vocabulary: Vocabulary,
    fit: Embeddings,
    settings: dict[str, Any],
) -> dict[str, Any]:
    """`settings` are the shareable ones, by their dotted names."""
    min_members = settings["report.min_members"]
    shown = lexicon.evidence.filter(pl.col.users >= min_members).head(settings["report.terms"])
    usage = Usage(subgroups, shown["row"].to_numpy(), min_members)
    return {
        "simulated": census.summary["simulated"],
        "account": {
            name: census.summary[name]
            for name in ("posts_read", "posts_kept", "dropped", "empty_steps", "thin_steps")
        },
        "verdict": subgroups.tally["verdict"],
        "filters": vocabulary.summary,
        "settings": settings,
        "credits": credits(settings["background"] == "wordfreq"),
        "periods": usage.periods,
        "emerging_ratio": EMERGING_RATIO,
        "kinds": KINDS,
        "terms": describe_terms(shown, signals, usage),
        "subgroups": describe_subgroups(
            lexicon, shown, subgroups, presence, set(census.summary["posts_per_community"]), usage
        ),
        "fit": {name: fit.record[name] for name in ("unit", "measure", "losses", "converged")},
    }
