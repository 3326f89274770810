"""The user's files, as the rules see them.

None is a rule's `input`, since Snakemake knows an input by its path and time, and a moved corpus
would be read again. Jobs find the paths in `config`, and rules carry what the files hold.
"""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

from listn.inputs import Inputs, source_name
from listn.launch.fingerprint import Fingerprints
from listn.settings import Settings
from listn.sources.formats import CONVOKIT_POSTS, CONVOKIT_THREADS, journal_of
from listn.store import paths

# Newer than any result that came here without Snakemake's records, which are then not trusted.
ARRIVAL = paths.STATE / "arrival"


class Files:
    def __init__(self, settings: Settings, fingerprints: Fingerprints) -> None:
        inputs, self.simulated = Inputs(settings), not settings.corpus.paths
        simulation = {name: Path(path) for name, path in paths.SIMULATION.items()}
        self._fingerprints, self._made = fingerprints, set(inputs.downloads)
        self.tables = inputs.tables | {"labels": inputs.label_files()}
        if self.simulated:
            self._made |= set(simulation.values())
            for setting, stand_in in (("lexicons", "known"), ("corpus.categories", "categories")):
                self.tables[setting] = self.tables[setting] or [simulation[stand_in]]
        self.posts = self._by_name([simulation["posts"]] if self.simulated else inputs.posts)
        if not ARRIVAL.exists():
            ARRIVAL.parent.mkdir(parents=True, exist_ok=True)
            ARRIVAL.touch()

    def brought(self, *files: Path) -> list[Path]:
        """Those that no rule makes, with the files that are read beside them."""
        own = [path for path in files if path not in self._made]
        beside = [path.with_name(CONVOKIT_THREADS) for path in own if path.name in CONVOKIT_POSTS]
        beside += map(journal_of, own)
        return own + [path for path in beside if path.is_file()]

    def of(self, *settings: str) -> list[Path]:
        return [path for setting in settings for path in self.tables[setting]]

    def made(self, *files: Path) -> list[Path]:
        """For a rule's `input`: those of its files that other rules make."""
        return [ARRIVAL, *(path for path in files if path in self._made)]

    def stamps(self, *files: Path) -> list[str]:
        """For a rule's `params`: what the others hold."""
        return [f"{path.name} {self._fingerprints.content(path)}" for path in self.brought(*files)]

    def _by_name(self, posts: list[Path]) -> dict[str, Path]:
        """A name for each file's jobs. It lasts while the file holds the same, if it is moved or
        renamed, unless its community was named after it."""
        tallies = Path().glob(paths.TALLY["facts"].format(source="*"))
        earlier = {tally.parent.name[-12:]: tally for tally in tallies}
        copies: Counter[str] = Counter()
        names = {}
        for path in posts:
            held = " ".join([path.suffix, *map(self._fingerprints.content, self.brought(path))])
            copies[held] += 1
            digest = hashlib.sha256(f"{held} {copies[held]}".encode()).hexdigest()[:12]
            name = source_name(path) + digest
            if (tally := earlier.get(digest)) and not json.loads(tally.read_bytes())["named_after"]:
                name = tally.parent.name
            names[name] = path
        return dict(sorted(names.items()))

    def for_jobs(self) -> dict[str, Any]:
        return {
            "simulated": self.simulated,
            "posts": {name: str(path) for name, path in self.posts.items()},
            "tables": {name: list(map(str, files)) for name, files in self.tables.items()},
        }
