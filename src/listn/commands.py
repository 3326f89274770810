"""What each `listn` command does. Each imports only what it needs, so that it starts quickly."""

import argparse
from pathlib import Path

from listn import load_run
from listn.messages import InputError, listing
from listn.store.whole import replacing, write_text

PLOT_TYPES, MOST_LINES = ("png", "svg", "pdf"), 8


def explain(options: argparse.Namespace) -> None:
    print(load_run(options.directory).explain(options.word))


def init(options: argparse.Namespace) -> None:
    from listn.settings_text import commented_config
    from listn.starting import look_at

    folder, target = options.folder, options.folder / "config.yaml"
    if folder.is_file():
        raise InputError(
            f"{folder} is a file. Name the study's folder first: listn init my-study FILE"
        )
    if target.exists():
        raise InputError(f"{target} exists, and is kept. Edit it, or choose another folder.")
    try:
        config, lines = look_at(options.files, dict(options.set))
    except InputError as error:
        hint = " Give a setting here as `--set corpus.columns.text=said`."
        raise InputError(str(error) + hint * ("`corpus." in str(error))) from None
    write_text(target, commented_config(config))
    unset = "Set `corpus.paths` in it, or leave it for the simulation."
    first = "Use" if options.files else f"{unset} Then use"
    print(*lines, f"Wrote {target}. {first} `listn run` in {folder}.", sep="\n")


def examples(options: argparse.Namespace) -> None:
    run = load_run(options.directory)
    rows = run.examples(
        options.word, options.number, options.community, options.step, options.width
    )
    if not rows:
        raise InputError(f"No post that matches uses {options.word!r}. Try `listn explain`.")
    side, place = 6 * options.width, max(len(row["community"]) for row in rows)
    for row in rows:
        community = "".join(filter(str.isprintable, row["community"]))
        left, right = row["before"][-side:], row["after"][:side]
        print(f"{row['date']}  {community:<{place}}  {left:>{side}}  {row['term']}  {right}")


def compare(options: argparse.Namespace) -> None:
    from listn.store import slots
    from listn.store.formats import Folder
    from listn.study import Study

    study = Study.open(options.directory)
    table = study.compare(options.a, options.b)
    simulated = study.get(slots.CENSUS).summary["simulated"]
    if options.output:
        if options.output.suffix not in (".csv", ".parquet"):
            raise InputError(f"{options.output} must end in .csv or .parquet.")
        Folder(options.output.parent).write(
            options.output.name, table.with_columns(simulated=simulated)
        )
        print(f"Wrote {table.height:,} words to {options.output}.")
        return
    print("These results are for the simulated community.\n" * simulated, end="")
    names = {"a": options.a, "b": options.b or "everything else"}
    for own, other, sign in (("a", "b", 1), ("b", "a", -1)):
        rows = table.filter("significant", sign * table["z"] > 0)[::sign]
        shown = rows.filter(rows["log_ratio"].abs() >= 1).head(options.number)
        print(f"{rows.height:,} words are used more by {names[own]} than by {names[other]}.")
        if shown.height:
            print("The most typical:")
            print(
                f"  {'':<20}{'z':>6}{'times as much (95%)':>26}{'uses, users':>18}{'elsewhere':>18}"
            )
        for row in shown.to_dicts():
            low, high = sorted(2 ** (sign * row[f"log_ratio_{end}"]) for end in ("low", "high"))
            times = f"{2 ** (sign * row['log_ratio']):,.1f} ({low:,.1f} to {high:,.1f})"
            counts = (
                f"{row[f'count_{side}']:,}, {row[f'users_{side}']:,}" for side in (own, other)
            )
            print(
                f"  {row['word']:<20}{abs(row['z']):>6.1f}{times:>26}"
                + "".join(f"{one:>18}" for one in counts)
            )
        print()


def review(options: argparse.Namespace) -> None:
    from listn.review.server import serve
    from listn.study import Study

    serve(Study.open(options.directory, progress=False), options.annotator, options.port)


def tag(options: argparse.Namespace) -> None:
    from listn.applying import posts_to_tag, tagger_for, totals_beside, write_tagged
    from listn.glossary.tagging import ANY_TERM
    from listn.inputs import files_given
    from listn.study import Study

    output: Path = options.output
    totals = totals_beside(output)
    if output.suffix.lower() != ".csv":
        raise InputError(f"{output} must end in .csv.")
    files = files_given(options.files, "tag")
    if clash := {output.resolve(), totals.resolve()} & {path.resolve() for path in files}:
        raise InputError(f"{listing(clash)} is among the posts. Choose another name for `-o`.")
    study = Study.open(options.directory)
    tagger, posts = tagger_for(study), posts_to_tag(files, study.settings, dict(options.column))
    whole = write_tagged(tagger, posts, output).filter(term=ANY_TERM)
    print(
        f"{whole['posts_with'].sum():,} of {whole['posts'].sum():,} posts use a term, "
        f"{whole['count'].sum():,} times in all. Wrote {output}, and {totals} by community and "
        f"{study.settings.corpus.step}. Both describe single posts, so treat them like the corpus."
    )


def plot(options: argparse.Namespace) -> None:
    import polars as pl

    from listn.corpus.concordance import count_uses, use_by
    from listn.evaluation.plots import plot_use
    from listn.glossary.entries import with_named_communities
    from listn.store import slots
    from listn.study import Study
    from listn.text.tokeniser import Tokeniser

    if (file_type := options.output.suffix.lower()[1:]) not in PLOT_TYPES:
        raise InputError(f"{options.output} must end in .png, .svg or .pdf.")
    study = Study.open(options.directory)
    spelled = Tokeniser.of(study.settings).terms(options.words)
    terms, census = list(dict.fromkeys(spelled)), study.get(slots.CENSUS)
    if len(terms) > MOST_LINES:
        raise InputError(f"A plot takes {MOST_LINES} words at most.")
    uses = count_uses(study.searchable(terms), terms)
    if unused := [
        word for word, term in zip(options.words, spelled, strict=True) if term not in uses["word"]
    ]:
        raise InputError(
            f"No member who passes the filter uses {listing(unused)}. Try `listn explain`."
        )
    largest = list(census.summary["posts_per_community"])[: MOST_LINES - 1]
    uses, presence = (with_named_communities(table, largest) for table in (uses, study.presence()))
    use = use_by(uses, pl.Series(terms), presence, *["community"] * options.by_community, "step")
    least, simulated = study.settings.report.min_members, census.summary["simulated"]
    with replacing(options.output) as partial:
        partial.write_bytes(plot_use(use, census.step_names, least, simulated, file_type))
    print(f"Wrote {options.output}.")


def check_gpu(_: argparse.Namespace) -> None:
    from listn.model import checking
    from listn.settings import validated

    for line in checking.check_gpu(validated({}).model):
        print(line, flush=True)
