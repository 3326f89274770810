"""The explorer as one page that needs no network."""

import json
import re
from pathlib import Path
from typing import Any

_SCRIPTS = ("parts.js", "charts.js", "search.js", "terms.js", "detail.js", "story.js", "map.js")
_SCRIPTS_OF_RESULTS = ("glossary.js", "evaluation.js", "about.js")
_SCRIPTS_OF_REVIEW = ("review.js", "context.js", "labelling.js", "consensus.js")


def _read(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text("utf-8") for name in names)


def render(data: dict[str, Any]) -> str:
    """With `review` in the data, the page may ask its own server, and nothing else."""
    is_review = "review" in data
    text = json.dumps(data, separators=(",", ":"), allow_nan=False, ensure_ascii=False)
    parts = {
        "connect": "'self'" if is_review else "'none'",
        "style": _read("page.css"),
        # With no < in it, no word or name can end the element that holds the data.
        "data": text.replace("<", "\\u003c"),
        "script": _read(
            *_SCRIPTS, *_SCRIPTS_OF_RESULTS, *_SCRIPTS_OF_REVIEW * is_review, "start.js"
        ),
    }
    return re.sub(r"\{\{(\w+)\}\}", lambda slot: parts[slot[1]], _read("page.html"))
