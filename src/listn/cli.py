"""The `listn` command."""

import argparse
import os
import sys
from pathlib import Path

from listn import __version__, load_run
from listn.messages import InputError
from listn.store.paths import PROJECT


def _init(folder: Path) -> None:
    target = folder / "config.yaml"
    if target.exists():
        raise InputError(f"{target} exists, and is kept. Edit it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    target.write_bytes((PROJECT / "config" / "config.yaml").read_bytes())
    print(f"Wrote {target}. Set `corpus.paths` in it, then use `listn run` in {folder}.")


def _examples(options: argparse.Namespace) -> None:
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


def _compare(options: argparse.Namespace) -> None:
    from listn.store import slots
    from listn.store.formats import Folder
    from listn.study import Study

    study = Study.open(options.directory)
    table, simulated = (
        study.compare(options.a, options.b),
        study.get(slots.CENSUS).summary["simulated"],
    )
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


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number from 1 up")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("listn", description="Find a community's in-group language.")
    parser.add_argument("--version", action="version", version=f"listn {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a commented config.yaml")
    init.add_argument("folder", type=Path, nargs="?", default=Path())
    commands.add_parser("run", help="run the workflow here; takes Snakemake's targets and options")
    explain = commands.add_parser("explain", help="a word's evidence, or why it is missing")
    examples = commands.add_parser("examples", help="a word in context, from the original posts")
    compare = commands.add_parser("compare", help="the words most typical of each of two sides")
    compare.add_argument(
        "a", help="a community, category, subgroup:2, step, year or 2020-01..2020-06"
    )
    compare.add_argument("b", nargs="?", help="the same; by default everything else")
    compare.add_argument(
        "-o", "--output", type=Path, help="write the whole table, as CSV or Parquet"
    )
    compare.add_argument("-n", "--number", type=_positive, default=15, help="words for each side")
    for command in (explain, examples):
        command.add_argument("word")
    for command in (explain, examples, compare):
        command.add_argument(
            "-d", "--directory", type=Path, default=Path(), help="the run's folder"
        )
    examples.add_argument("-n", "--number", type=_positive, default=20, help="how many to show")
    examples.add_argument("--community", help="only from this community")
    examples.add_argument("--step", help="only from this step or year, such as 2018-04")
    examples.add_argument("--width", type=_positive, default=7, help="words on each side")
    return parser


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        from listn.launch.command import start_snakemake

        start_snakemake(sys.argv[2:], with_folders_config=True)
    options = _parser().parse_args()
    try:
        if options.command == "init":
            _init(options.folder)
        elif options.command == "compare":
            _compare(options)
        elif options.command == "examples":
            _examples(options)
        else:
            print(load_run(options.directory).explain(options.word))
    except BrokenPipeError:
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
