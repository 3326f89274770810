"""What the explorer shows. Nothing here names a member, quotes a post or describes a few people."""

import base64
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from listn import __version__
from listn.corpus.census import POOLED
from listn.evaluation.tables import BASELINES, Labelled
from listn.explorer.terms import FEW, TermDescriber, shown_counts
from listn.lexicon.credits import credits
from listn.lexicon.table import subgroup_table
from listn.lexicon.wording import KINDS
from listn.privacy import hide_under_total, is_small
from listn.scoring.table import RECOMMENDED
from listn.sources.normalise import NO_COMMUNITY
from listn.values import EMERGING_RATIO, Explored

CURVE_POINTS, MAIN_FORUMS, NAMED_IN_TITLE = 120, 5, 3
# Beyond the page's terms, the words up to this rank are listed, so that a search can place them.
MOST_LISTED = 80_000


def _subgroups(explored: Explored, describer: TermDescriber) -> list[dict[str, Any]]:
    groups, least = explored.subgroups, describer.least
    forums = (
        explored.presence.join(groups.members, on="user")
        .group_by("subgroup", "community")
        .agg(pl.col.posts.sum(), people=pl.col.user.n_unique())
        .with_columns(share=pl.col.posts / pl.col.posts.sum().over("subgroup"))
        .sort("share", "community", descending=[True, False])
    )
    named = list(explored.census.summary["posts_per_community"])

    def main_forums(group: int) -> list[tuple[str, float]]:
        own = forums.filter(subgroup=group)
        shown = own.filter(
            ~hide_under_total(own["people"].to_numpy(), least), pl.col.community.is_in(named)
        )
        return shown.select("community", pl.col.share.round(2)).rows()[:MAIN_FORUMS]

    steps = describer.parts["steps"].names
    active = np.zeros((len(describer.parts["subgroups"].names), len(steps)), int)
    for step, group, members in groups.totals.select("step", "subgroup", "members").rows():
        active[group - 1, steps.index(step)] = members
    active, words = shown_counts(active, active, least, disjoint=True), {*describer.shown["word"]}
    return [
        {
            "number": group["subgroup"],
            "size": group["members"],
            "active": active[group["subgroup"] - 1].tolist(),
            "forums": main_forums(group["subgroup"]),
            "terms": [word for word in (group["terms"] or "").split(", ") if word in words],
        }
        for group in subgroup_table(explored.lexicon, groups).to_dicts()
    ]


def _title(explored: Explored, steps: list[str]) -> str:
    names = [
        name for name in explored.census.summary["posts_per_community"] if name != NO_COMMUNITY
    ]
    named = [name for name in names if name != POOLED][:NAMED_IN_TITLE]
    who = (
        ", ".join(named) + " and others" * (len(names) > len(named))
        if named
        else "In-group language"
    )
    return f"{who}, {' to '.join(dict.fromkeys((steps[0], steps[-1])))}"


def page_data(
    explored: Explored, describer: TermDescriber, settings: dict[str, Any]
) -> dict[str, Any]:
    """`settings` are the shareable ones, by their dotted names."""
    summary, least, steps = explored.census.summary, describer.least, describer.parts["steps"]
    terms = describer.describe(describer.shown["row"].to_list())
    evidence = explored.lexicon.evidence
    listed = evidence.head(MOST_LISTED).select(
        pl.when(pl.col.users >= least).then("word").otherwise(pl.lit(""))
    )
    return {
        "title": settings["report.title"] or _title(explored, steps.names),
        "simulated": summary["simulated"],
        "made": {"version": __version__, "date": date.today().isoformat()},
        "account": {
            name: summary[name]
            for name in ("posts_read", "posts_kept", "dropped", "empty_steps", "thin_steps")
        },
        "gaps": explored.trends.gaps(explored.census),
        "filters": explored.vocabulary.summary | {"posts": explored.presence["posts"].sum()},
        "settings": settings,
        "least": least,
        "credits": credits(settings["background"] == "wordfreq"),
        "emerging_ratio": EMERGING_RATIO,
        "kinds": KINDS,
        "parts": {name: parts.described(least) for name, parts in describer.parts.items()},
        "active": np.where(is_small(steps.members, least), FEW, steps.members).tolist(),
        "columns": list(terms[0]) if terms else [],
        "terms": [list(term.values()) for term in terms],
        "ranked": ",".join(listed.to_series()),
        "rejected": evidence.filter(pl.col.users >= least, label="no")["word"].to_list(),
        "verdict": explored.subgroups.tally["verdict"],
        "subgroups": _subgroups(explored, describer),
        "fit": {
            name: explored.fit.record[name] for name in ("unit", "measure", "losses", "converged")
        },
    }


def _picture(png: bytes | None) -> str | None:
    return "data:image/png;base64," + base64.b64encode(png).decode() if png else None


def describe_figures(figure1: bytes | None, figure2: bytes, table3: pl.DataFrame) -> dict[str, Any]:
    """Section 8. Figure 1 may be left out, and one category has nothing to be compared with."""
    compared = table3.height > 1
    return {
        "figure1": _picture(figure1),
        "figure2": _picture(figure2) if compared else None,
        "table3": table3.select("category", "top_words").rows() * compared,
    }


def describe_evaluation(table2: pl.DataFrame, data: Labelled) -> dict[str, Any]:
    """Each curve is recall, then precision."""
    curves = {}
    for method in filter(
        None, (RECOMMENDED, data.best("listn-"), data.best(*BASELINES), "baseline/frequency")
    ):
        hits = np.cumsum(
            data.labels[np.argsort(-np.mean(data.runs[method], axis=0), kind="stable")]
        )
        at = np.unique(np.linspace(0, len(hits) - 1, CURVE_POINTS).astype(int))
        curves[method] = np.stack([hits[at] / hits[-1], hits[at] / (at + 1)]).round(3).tolist()
    return {"rows": table2.to_dicts(), "curves": curves}
