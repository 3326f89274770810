"""The user's files, as the rules see them.

None is a rule's `input`, since Snakemake knows an input by its path and time, and a moved corpus
would be read again. Jobs find the paths in `config`, and rules carry what the files hold.
"""

import hashlib
import json
from collections import Counter
from pathlib import Path
from typing import Any

from listn.inputs import Inputs, bundled, source_name
from listn.launch.fingerprint import Fingerprints
from listn.settings import Settings
from listn.sources.archives import on_disk
from listn.sources.formats import companion_of, journal_of
from listn.store import paths

# Newer than any result that came here without Snakemake's records, which are then not trusted.
ARRIVAL = paths.STATE / "arrival"


def _place(path: Path) -> str:
    """As much of a path as may tell a community, or one file in an archive from another."""
    if (archive := on_disk(path)) is not path:
        return str(path.relative_to(archive))
    return f"{path.parent.name}/{path.name}" if path.suffix == ".json" else path.name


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
        posts = [simulation["posts"]] if self.simulated else inputs.posts
        self.posts = self._by_name(bundled(posts))
        if not ARRIVAL.exists():
            ARRIVAL.parent.mkdir(parents=True, exist_ok=True)
            ARRIVAL.touch()

    def brought(self, *files: Path) -> list[Path]:
        """Those that no rule makes, with the files that are read beside them."""
        own = [path for path in files if path not in self._made]
        beside = {*filter(None, map(companion_of, own))}
        beside |= {journal_of(path) for path in own if path.suffix == ".csv"}
        found = own + sorted(path for path in beside if path.is_file())
        return list(dict.fromkeys(map(on_disk, found)))

    @property
    def post_files(self) -> list[Path]:
        return [path for files in self.posts.values() for path in files]

    def of(self, *settings: str) -> list[Path]:
        return [path for setting in settings for path in self.tables[setting]]

    def made(self, *files: Path) -> list[Path]:
        """For a rule's `input`: those of its files that other rules make."""
        return [ARRIVAL, *(path for path in files if path in self._made)]

    def stamps(self, *files: Path) -> list[str]:
        """For a rule's `params`: what the others hold."""
        return [f"{path.name} {self._fingerprints.content(path)}" for path in self.brought(*files)]

    def _by_name(self, sources: list[list[Path]]) -> dict[str, list[Path]]:
        """A name for each source's jobs. It lasts while a file holds the same, if it is moved or
        renamed, unless its community was named after it."""
        tallies = Path().glob(paths.TALLY["facts"].format(source="*"))
        earlier = {tally.parent.name[-12:]: tally for tally in tallies}
        copies: Counter[str] = Counter()
        names = {}
        for files in sources:
            places = [files[0].suffix]
            if len(files) > 1 or companion_of(files[0]) or on_disk(files[0]) != files[0]:
                places = [_place(path) for path in files]
            held = " ".join([*places, *map(self._fingerprints.content, self.brought(*files))])
            copies[held] += 1
            digest = hashlib.sha256(f"{held} {copies[held]}".encode()).hexdigest()[:12]
            name = source_name(files[0]) + digest
            if (tally := earlier.get(digest)) and not json.loads(tally.read_bytes())["named_after"]:
                name = tally.parent.name
            names[name] = files
        return dict(sorted(names.items()))

    def for_jobs(self) -> dict[str, Any]:
        return {
            "simulated": self.simulated,
            "posts": {name: list(map(str, files)) for name, files in self.posts.items()},
            "tables": {name: list(map(str, files)) for name, files in self.tables.items()},
        }
