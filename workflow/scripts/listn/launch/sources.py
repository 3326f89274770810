"""From the paths in the settings to the files that jobs read.

A user's file is no rule's `input`, since Snakemake knows an input by its path and time. Jobs find
the paths in `config["files"]`, and rules carry what the files hold as their `stamps` parameter.
"""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from listn.files.folders import expand
from listn.files.formats import CONVOKIT_POSTS, CONVOKIT_THREADS
from listn.launch.fingerprint import STATE, stamps
from listn.launch.sheets import SHEETS, edited_sheets, is_blank
from listn.messages import InputError

DOWNLOADS = Path("resources/downloads")
RESULTS = Path("results")
SIMULATION = RESULTS / "simulation"
# Newer than any result that came here without Snakemake's records, which are then not trusted.
ARRIVAL = STATE / "arrival"
_WRITTEN_BESIDE_SHEETS = ("sample.parquet", "test_set.csv", "agreement.json", "disagreements.csv")


class Sources:
    """Every input of a run. The simulated community's own stand in only while it is the corpus."""

    def __init__(self, config: dict[str, Any], default_bots: Path) -> None:
        corpus = config["corpus"]
        self.simulated = not corpus["paths"]
        self._downloads = {DOWNLOADS / name for name in config["downloads"]}
        self._taken = {RESULTS.resolve(), DOWNLOADS.resolve()}
        self._taken |= {(SHEETS / name).resolve() for name in _WRITTEN_BESIDE_SHEETS}
        self.lexicons = self._files(config["lexicons"], "lexicons")
        self.annotations = self._files(config["annotations"], "annotations")
        self.test_set = self._one(config["test_set"], "test_set")
        self.standard_words = self._one(config["standard_words"], "standard_words")
        self.categories = self._one(corpus["categories"], "corpus.categories")
        self.bots = self._one(corpus["bots"], "corpus.bots") or [default_bots]
        self.background = self._files(
            [e for e in config["background"] if e != "wordfreq"], "background"
        )
        self.tables = [
            *(*self.lexicons, *self.annotations, *self.test_set, *self.standard_words),
            *(*self.categories, *self.bots, *self.background),
        ]
        self.returned = sorted({*edited_sheets(), *self.annotations})
        if self.simulated:
            posts = [SIMULATION / "posts.parquet"]
            self.lexicons = self.lexicons or [SIMULATION / "simulated_lexicon.txt"]
            self.categories = self.categories or [SIMULATION / "categories.csv"]
        else:
            # A folder of posts may also hold the tables that other settings name.
            named = {Path(entry).expanduser().resolve() for entry in corpus["paths"]}
            others = {path.resolve() for path in self.tables} - named
            self._taken |= others
            found = self._files(corpus["paths"], "corpus.paths", text=False)
            posts = sorted(path for path in found if path.resolve() not in others)
            if not posts:
                raise InputError("`corpus.paths` holds only tables that other settings name.")
        self.stamps = stamps(self.brought([*posts, *self.tables, *self.returned]))
        self.posts = self._by_key(posts)
        self.tallies = [RESULTS / "posts" / key / "tally.json" for key in self.posts]

    def _files(self, entries: list[str], setting: str, text: bool = True) -> list[Path]:
        def is_ours(path: Path) -> bool:
            return path.resolve() in self._taken or is_blank(path)

        files = (
            file
            for entry in entries
            for file in (
                [Path(entry)]
                if Path(entry) in self._downloads
                else expand(entry, setting, text, is_ours)
            )
        )
        return list({path.resolve(): path for path in files}.values())

    def _one(self, entry: str | None, setting: str) -> list[Path]:
        files = self._files([entry] if entry else [], setting)
        if len(files) > 1:
            raise InputError(f"`{setting}` takes one file, but {entry} matches {len(files)}.")
        return files

    def _is_made(self, path: Path) -> bool:
        return path in self._downloads or (self.simulated and path.parent == SIMULATION)

    def made(self, *paths: Path) -> list[Path]:
        """A rule's input: those of its files that other rules make."""
        return [ARRIVAL, *filter(self._is_made, paths)]

    def brought(self, paths: Iterable[Path]) -> list[Path]:
        """Those that the user brought, with the files read beside them."""
        own = [path for path in paths if not self._is_made(path)]
        beside = [path.with_name(CONVOKIT_THREADS) for path in own if path.name in CONVOKIT_POSTS]
        return own + [path for path in beside if path.is_file()]

    def stamped(self, *paths: Path) -> list[str]:
        return [f"{path.name} {self.stamps[path]}" for path in self.brought(paths)]

    def _by_key(self, posts: list[Path]) -> dict[str, Path]:
        """A name for each file's jobs. It lasts while the file holds the same, if it is moved or
        renamed, unless its community was named after it."""
        earlier = {path.parent.name[-12:]: path for path in RESULTS.glob("posts/*/tally.json")}
        copies: Counter[str] = Counter()
        keys = {}
        for path in posts:
            held = " ".join([path.suffix, *(self.stamps[one] for one in self.brought([path]))])
            copies[held] += 1
            digest = hashlib.sha256(f"{held} {copies[held]}".encode()).hexdigest()[:12]
            key = f"{re.sub(r'[^A-Za-z0-9_-]+', '_', path.name)[:40]}-{digest}"
            if (tally := earlier.get(digest)) and not json.loads(tally.read_bytes())["named_after"]:
                key = tally.parent.name
            keys[key] = path
        return dict(sorted(keys.items()))

    def for_jobs(self) -> dict[str, Any]:
        names = ("lexicons", "annotations", "standard_words", "bots", "returned")
        files = {name: getattr(self, name) for name in names}
        files |= {"test_table": self.test_set, "category_table": self.categories}
        files |= {"background_files": self.background}
        return {name: list(map(str, paths)) for name, paths in files.items()} | {
            "sources": {key: str(path) for key, path in self.posts.items()}
        }
