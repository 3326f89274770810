"""A methods paragraph with this run's own figures, for a paper to start from."""

import platform
from importlib.metadata import version

from listn import __version__
from listn.glossary.families import KNOWN
from listn.lexicon.credits import credits
from listn.lexicon.learning import FEWEST_SEEDS
from listn.messages import listing
from listn.setting_types import Settings
from listn.values import Census, Embeddings, Glossary, Labels, Lexicon, Trends, Vocabulary

DE_KOCK = (
    "De Kock, C. (2025). Inducing lexicons of in-group language with socio-temporal context. "
    "*Proceedings of ACL 2025*. arXiv:2409.19257."
)
SNAKEMAKE = (
    "Mölder, F. et al. (2021). Sustainable data analysis with Snakemake. *F1000Research*, 10, 33."
)
WORDFREQ = "Speer, R. (2022). *wordfreq*, version 3. doi:10.5281/zenodo.7199437."
COHEN = (
    "Cohen, J. (1960). A coefficient of agreement for nominal scales. *Educational and "
    "Psychological Measurement*, 20(1), 37-46."
)


def _some(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _gaps(census: Census, trends: Trends) -> str:
    account = census.summary
    gaps = {
        "There are no posts": account["empty_steps"],
        "There are far fewer posts than usual": account["thin_steps"],
        **{f"{name} has far less text than usual": at for name, at in trends.gaps(census).items()},
    }
    return "".join(f" {gap} in {listing(steps)}." for gap, steps in gaps.items() if steps)


def _corpus(census: Census, vocabulary: Vocabulary, trends: Trends, settings: Settings) -> str:
    account, filters, steps = census.summary, vocabulary.summary, census.step_names
    dropped = [
        f"{reason.replace('_', ' ')}, {count:,}" for reason, count in account["dropped"].items()
    ]
    foreign, unit = filters["posts_in_other_languages"], settings.corpus.step
    members = (
        f"the {filters['users_kept']:,} of {filters['members']:,} members who posted in at least "
        f"{_some(filters['min_steps'], unit)}"
        if filters["users_kept"] < filters["members"]
        else f"all {filters['members']:,} members"
    )
    names = filters["words_that_are_names"]
    return (
        f"We read {account['posts_read']:,} posts and kept {account['posts_kept']:,}"
        + f" (dropped, by reason: {'; '.join(dropped)})" * bool(dropped)
        + f", in {_some(len(steps), unit)} from {steps[0]} to {steps[-1]}."
        + f" Of these, {foreign:,} in other languages were left out." * bool(foreign)
        + _gaps(census, trends)
        + f" Removing quotations, code, links and markup took {filters['text_removed']:.1%} of the "
        f"text. We analysed the {vocabulary.users['posts'].sum():,} posts of {members}, and the "
        f"{filters['words_kept']:,} {'words and phrases' if settings.phrases else 'words'} that at "
        f"least {filters['min_users']} of them used"
        + f", after withholding {names:,} as members' names" * bool(names)
        + "."
        + " The anonymous posts of each thread counted as one member's."
        * (settings.corpus.anonymous == "thread")
    )


def _ranking(fit: Embeddings, lexicon: Lexicon, is_wordfreq: bool, language: str) -> str:
    model, known = fit.record["settings"], int(lexicon.evidence["known"].sum())
    background = f"wordfreq (`{language}`; Speer, 2022)" if is_wordfreq else "our own background"
    solver = "alternating least squares" if model["solver"] == "als" else "Adam"
    ending = "converged" if fit.record["converged"] else "reached its limit"
    return (
        f"Each member's words at each step were weighted by positive PMI against {background}, and "
        f"the matrices factorised over time with LISTN-C (De Kock, 2025): {model['dimensions']} "
        f"dimensions, λ1 = {model['lambda1']:g}, λ2 = {model['lambda2']:g} and a weight of "
        f"{model['zero_weight']:g} on empty cells, by {solver}, which {ending} after "
        f"{_some(len(fit.record['losses']), fit.record['unit'])}. Words were ranked by LISTN's "
        "recommended score, a model of their use, spelling and neighbours that was trained on "
        "model-labelled words of other corpora"
        + f", and by their likeness to {known:,} known terms" * (known >= FEWEST_SEEDS)
        + "."
    )


def _validation(labels: Labels, glossary: Glossary) -> str:
    words, facts, kappa = labels.words["label"], labels.facts, labels.facts["kappa"]
    if not words.count():
        return "No word of the ranking has been checked by an annotator."
    entries = glossary.entries
    ties = int((words.is_null() & (labels.words["annotators"] > 0)).sum())
    is_relearned = facts["unlisted"] or (words != "no").sum() >= FEWEST_SEEDS
    known, shared = (
        int((entries["label"] == KNOWN).sum()),
        int((labels.words["annotators"] > 1).sum()),
    )
    return (
        f"In all, {_some(facts['annotators'], 'annotator')} labelled {words.count() + ties:,} "
        f"words, of which {(words != 'no').sum():,} were accepted and "
        f"{(words == 'no').sum():,} rejected"
        + f", with {ties:,} left in dispute" * bool(ties)
        + "."
        + " Words were offered in LISTN's review queue, one of each family, from the top of a "
        "ranking that learned from each annotator's labels; they are not a random sample."
        * facts["reviewed"]
        + (
            f" On the {shared:,} words with more than one label, the mean pairwise Cohen's (1960) "
            f"kappa was {kappa:.2f}."
            if kappa is not None
            else ""
        )
        + f" The annotators disagreed on {_some(facts['disputes'], 'word')}"
        * bool(facts["disputes"])
        + f", and settled {facts['settled']:,} of them" * bool(facts["settled"])
        + "." * bool(facts["disputes"])
        + " The lexicon was then scored again with these labels, each word by a model that had not "
        "seen its own."
        * is_relearned
        + " Rejected words were put last."
        + f" With inflections and spellings grouped, the glossary has {entries.height:,} entries"
        + f", {known:,} of them from lists of known terms" * bool(known)
        + "."
    )


def describe_methods(
    census: Census,
    vocabulary: Vocabulary,
    trends: Trends,
    fit: Embeddings,
    lexicon: Lexicon,
    labels: Labels,
    glossary: Glossary,
    settings: Settings,
    is_wordfreq: bool,
    snakemake: str,
) -> str:
    used = ("Polars", "NumPy", "Numba", "scikit-learn", "wordfreq")
    libraries = {"Python": platform.python_version()} | {
        name: version(name.lower()) for name in used
    }
    if "torch" in fit.record:
        libraries["PyTorch"] = fit.record["torch"]
    software = (
        f"We used LISTN {__version__} under Snakemake {snakemake} (Mölder et al., 2021), with "
        f"{listing(f'{name} {number}' for name, number in libraries.items())}."
    )
    references = [
        *[COHEN] * (labels.facts["kappa"] is not None),
        DE_KOCK,
        SNAKEMAKE,
        *[WORDFREQ] * is_wordfreq,
    ]
    paragraphs = [
        "# Methods",
        *["**These posts are simulated.**"] * census.summary["simulated"],
        _corpus(census, vocabulary, trends, settings),
        _ranking(fit, lexicon, is_wordfreq, settings.language),
        _validation(labels, glossary),
        software,
        "## References",
        "\n".join(f"- {reference}" for reference in references),
        credits(is_wordfreq),
    ]
    return "\n\n".join(paragraphs)
