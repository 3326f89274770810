"""Starting Snakemake on this workflow, for `listn run` and for `./run`."""

import argparse
import os
import sys
from pathlib import Path

from listn.launch.terminal import DETAILS
from listn.store.paths import PROJECT


def snakemake_arguments(arguments: list[str], with_folders_config: bool) -> list[str]:
    """The user's arguments, with the workflow, all cores and perhaps the folder's config.yaml."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--directory", "-d", type=Path, default=Path())
    parser.add_argument("--cores", "-c", "--jobs", "-j", nargs="?", const="all")
    parser.add_argument("--profile")
    known, _ = parser.parse_known_args(arguments)
    given = [
        part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    has_profile = known.profile or os.environ.get("SNAKEMAKE_PROFILE")
    added = ["--cores", "all"] * (known.cores is None and not has_profile)
    if known.profile and not Path(known.profile).exists():
        bundled = PROJECT / "profiles" / Path(known.profile).name
        if bundled.is_dir():
            given[given.index("--profile") + 1] = str(bundled)
    if with_folders_config and (own := known.directory / "config.yaml").is_file():
        named = [n for n, word in enumerate(given) if word in ("--configfile", "--configfiles")]
        if named:
            given.insert(named[-1] + 1, str(own))
        else:
            added += ["--configfile", str(own)]
    return [*added, "--snakefile", str(PROJECT / "Snakefile"), *given]


def start_snakemake(arguments: list[str], with_folders_config: bool = False) -> None:
    if sys.platform == "win32":
        sys.exit("Error: on Windows, run the workflow under WSL, or use `listn.fit` from Python.")
    if "--details" in arguments:
        os.environ[DETAILS] = "1"
    given = snakemake_arguments(
        [word for word in arguments if word != "--details"], with_folders_config
    )
    # Jobs look for `python` on the path, which an environment that is not activated lacks.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *given])


if __name__ == "__main__":
    start_snakemake(sys.argv[1:])
