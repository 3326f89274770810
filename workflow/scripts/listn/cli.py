"""The `listn` command."""

import argparse
import os
import sys
from pathlib import Path

from listn import __version__, load_run
from listn.messages import InputError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow inside the package; in a checkout it lies around it.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parents[2]


def _init(folder: Path) -> None:
    target = folder / "config.yaml"
    if target.exists():
        raise InputError(f"{target} exists, and is kept. Edit it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    target.write_bytes((ROOT / "config" / "config.yaml").read_bytes())
    print(f"Wrote {target}. Set `corpus.paths` in it, then use `listn run` in {folder}.")


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """The user's arguments, with the workflow, the folder's config.yaml and all cores added."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    parser.add_argument("--profile")
    known, _ = parser.parse_known_args(arguments)
    given = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    added = ["--cores", "all"] * (known.cores is None and known.profile is None)
    if known.profile and not Path(known.profile).exists():
        bundled = ROOT / "profiles" / Path(known.profile).name
        if bundled.is_dir():
            given[given.index("--profile") + 1] = str(bundled)
    if (own := known.directory / "config.yaml").is_file():
        named = [n for n, word in enumerate(given) if word in ("--configfile", "--configfiles")]
        if named:
            given.insert(named[-1] + 1, str(own))
        else:
            added += ["--configfile", str(own)]
    return [*added, "--snakefile", str(ROOT / "Snakefile"), *given]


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
    for command in (explain, examples):
        command.add_argument("word")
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
        # Jobs look for `python` on the path, which an environment that is not activated lacks.
        os.environ["PATH"] = (
            f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
        )
        os.execv(
            sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(sys.argv[2:])]
        )
    options = _parser().parse_args()
    try:
        if options.command == "init":
            _init(options.folder)
        elif options.command == "examples":
            _examples(options)
        else:
            from listn.explain import explain

            print(explain(load_run(options.directory), options.word))
    except BrokenPipeError:
        os._exit(0)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
