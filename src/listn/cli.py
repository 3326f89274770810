"""The `listn` command."""

import argparse
import gc
import os
import sys
from pathlib import Path

from listn import __version__, commands
from listn.messages import InputError


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number from 1 up")
    return int(text)


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65_535:
        raise argparse.ArgumentTypeError("must be a whole number up to 65535")
    return int(text)


def _column(text: str) -> tuple[str, str]:
    role, sign, name = text.partition("=")
    if not (sign and name):
        raise argparse.ArgumentTypeError("must be like NAME=VALUE")
    return role, name


def _setting(text: str) -> tuple[str, object]:
    import yaml

    name, value = _column(text)
    try:
        return name, yaml.safe_load(value)
    except yaml.YAMLError:
        return name, value


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("listn", description="Find a community's in-group language.")
    parser.add_argument("--version", action="version", version=f"listn {__version__}")
    choices = parser.add_subparsers(dest="command", required=True)

    def on_a_study(name: str, purpose: str) -> argparse.ArgumentParser:
        command = choices.add_parser(name, help=purpose, description=purpose)
        command.add_argument(
            "-d", "--directory", type=Path, default=Path(), help="the study's folder"
        )
        return command

    init = choices.add_parser("init", help="look at some posts, and write a config.yaml for them")
    init.add_argument("folder", type=Path, nargs="?", default=Path())
    init.add_argument(
        "files", nargs="*", metavar="FILE", help="files, folders, zips or globs of posts"
    )
    init.add_argument(
        "--set", type=_setting, action="append", default=[], help="such as corpus.step=week"
    )
    run = on_a_study("run", "run the workflow, with the folder's config.yaml")
    run.add_argument("targets", nargs="*", metavar="TARGET", help="such as results/table2.csv")
    run.add_argument("-c", "--cores", help="by default, all")
    run.add_argument("-n", "--dry-run", action="store_true", help="only say what would be done")
    run.add_argument("--profile", help="slurm, or a folder with a Snakemake profile")
    run.add_argument("--details", action="store_true", help="show Snakemake's account of each job")
    run.epilog = "Any other option of Snakemake works too: see `snakemake --help`."

    choices.add_parser("check-gpu", help="fit the same model on the CPU and a GPU, and time both")

    review = on_a_study("review", "read words in context and label them, in your browser")
    review.add_argument("--annotator", metavar="NAME", help="labels go to reviews/NAME.csv")
    review.add_argument("--port", type=_port, default=0, help="by default, any free one")

    tag = on_a_study("tag", "find the glossary's terms in other posts")
    tag.add_argument("files", nargs="+", metavar="FILE", help="files, folders or globs of posts")
    tag.add_argument("-o", "--output", type=Path, required=True, help="a CSV, with a row a post")
    tag.add_argument(
        "--column", type=_column, action="append", default=[], help="such as text=message"
    )

    plot = on_a_study("plot", "some words' use over time")
    plot.add_argument("words", nargs="+", metavar="WORD")
    plot.add_argument("-o", "--output", type=Path, required=True, help="a PNG, SVG or PDF file")
    plot.add_argument("--by-community", action="store_true", help="a line for each community")

    compare = on_a_study("compare", "the words most typical of each of two sides")
    compare.add_argument(
        "a", help="a community, category, subgroup:2, step, year or 2020-01..2020-06"
    )
    compare.add_argument("b", nargs="?", help="the same; by default everything else")
    compare.add_argument(
        "-o", "--output", type=Path, help="write the whole table, as CSV or Parquet"
    )
    compare.add_argument("-n", "--number", type=_positive, default=15, help="words for each side")

    on_a_study("explain", "a word's evidence, or why it is missing").add_argument("word")

    examples = on_a_study("examples", "a word in context, from the original posts")
    examples.add_argument("word")
    examples.add_argument("-n", "--number", type=_positive, default=20, help="how many to show")
    examples.add_argument("--community", help="only from this community")
    examples.add_argument("--step", help="only from this step or year, such as 2018-04")
    examples.add_argument("--width", type=_positive, default=7, help="words on each side")
    return parser


def main() -> None:
    if sys.argv[1:2] == ["run"] and not {"-h", "--help"} & {*sys.argv}:
        from listn.launch.command import start_snakemake

        start_snakemake(sys.argv[2:], with_folders_config=True)
    options = _parser().parse_args()
    # Much of a short command's time would go on looking for garbage among what it imports.
    gc.set_threshold(200_000)
    try:
        getattr(commands, options.command.replace("-", "_"))(options)
    except BrokenPipeError:
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    gc.freeze()  # or Python looks for it once more as it ends


if __name__ == "__main__":
    main()
