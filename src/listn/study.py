"""A study in this process: the values that it holds or has stored, and the making of the others."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import polars as pl

from listn.compiled import warm_up
from listn.inputs import Inputs, bundled, is_table, paths_given, source_name
from listn.machine import library_versions
from listn.messages import InputError
from listn.progress import Progress
from listn.settings import Settings, validated
from listn.store import paths, provenance, slots
from listn.store.formats import Folder
from listn.store.shelf import Shelf
from listn.values import Glossary

Key = tuple[slots.Slot[Any], tuple[tuple[str, object], ...]]


class Study(Shelf):
    def __init__(
        self, settings: Settings, origins: dict[str, Any], folder: Folder | None, progress: bool
    ) -> None:
        """`origins` has each source's paths or table, unless the study is stored in `folder`."""
        self.settings, self.origins, self.sources = settings, origins, list(origins)
        self.folder, self.shows_progress = folder, progress
        self.inputs = Inputs(settings, folder.root if folder else Path())
        # While something is being made.
        self.progress: Progress | None = None
        self._made: dict[Key, Any] = {}
        self._loaded: dict[Key, Any] = {}
        # Each folder that this study was saved in, with the record that it left there.
        self._saved: dict[Path, bytes] = {}

    @classmethod
    def of(cls, posts: Any, config: dict[str, Any], progress: bool) -> Study:
        """A new study of a table, or of paths."""
        given, corpus = [] if is_table(posts) else paths_given(posts), config.get("corpus")
        if corpus is None or isinstance(corpus, dict):
            config = config | {"corpus": (corpus or {}) | {"paths": given}}
        settings = validated(config)
        inputs = Inputs(settings)
        inputs.fetch_downloads()
        files = inputs.posts if given else []
        origins = {
            f"{source_name(one[0])}{number}": one for number, one in enumerate(bundled(files))
        }
        return cls(settings, origins or {"table": posts}, None, progress)

    @classmethod
    def open(cls, root: Path, progress: bool = True) -> Study:
        if not (root / provenance.RECORD).exists():
            raise InputError(f"{root.resolve()} holds no results. Build results/lexicon.csv first.")
        settings, sources = provenance.read_provenance(root)
        return cls(validated(settings), dict.fromkeys(sources), Folder(root.resolve()), progress)

    def steps(self) -> list[dict[str, Any]]:
        return self.get(slots.CENSUS).steps

    def put[T](self, slot: slots.Slot[T], value: T, **where: object) -> None:
        self._made[slot, tuple(where.items())] = value

    def get[T](self, slot: slots.Slot[T], **where: object) -> T:
        key = (slot, tuple(where.items()))
        if key not in self._made and key not in self._loaded:
            if self._is_stored(slot, where) and self.folder:
                self._loaded[key] = slot.load(self.folder, **self.on_disk(where))
            else:
                # Imported late, since reading a stored study needs none of its libraries.
                from listn.pipeline import make

                self.put(slot, make(self, slot, where), **where)
        return self._made[key] if key in self._made else self._loaded[key]

    def _is_stored(self, slot: slots.Slot[Any], where: dict[str, object]) -> bool:
        """What a stored lexicon stands on is never made again unasked. The scores are."""
        if not self.folder:
            return False
        target = slot.target_for(where)
        if not self.folder.has(target) and target != paths.SCORES["mean"]:
            raise InputError(f"{self.folder.root / target} does not exist. Build {target} first.")
        return self.folder.has(target) and self.folder.has(slot.path.format(**self.on_disk(where)))

    def label_files(self) -> list[Path]:
        """A study that has no folder has no reviews of its own."""
        return self.inputs.label_files(unasked=self.folder is not None)

    def require_this_release(self) -> None:
        if (
            self.folder
            and self.folder.has(slots.FOR_LEXICON)
            and not self.folder.has(slots.LABELS.path)
        ):
            raise InputError(
                f"An earlier LISTN made the results in {self.folder.root}. Build "
                f"{slots.FOR_LEXICON} again first; no sheet or review is touched."
            )

    def current_glossary(self) -> Glossary:
        """Reviews go on after the workflow has run, so the stored one may be behind."""
        from listn.labels.annotations import checksums

        self.require_this_release()
        try:
            files = checksums(self.label_files())
        except InputError:  # the results have travelled without their sheets
            files = []
        if files and files != self.get(slots.LABELS).facts["files"]:
            from listn.pipeline import make

            self.put(slots.LABELS, make(self, slots.LABELS, {}))
            self.put(slots.GLOSSARY, make(self, slots.GLOSSARY, {}))
        return self.get(slots.GLOSSARY)

    def compare(self, first: str, second: str | None) -> pl.DataFrame:
        # Loading Numba takes as long as reading the stream does.
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(warm_up)
            stream = self.stream()
        loading.result()
        from listn.usage.compare import Sides, compare

        categories, members = self.get(slots.CATEGORIES), self.get(slots.SUBGROUPS).members
        sides = Sides(stream, self.get(slots.CENSUS), categories, members)
        return compare(sides, self.get(slots.VOCABULARY).words["word"], first, second)

    def save(self, root: Path) -> None:
        root, own = root.resolve(), self.folder.root if self.folder else None
        record = root / provenance.RECORD
        is_ours = root == own or (record.exists() and record.read_bytes() == self._saved.get(root))
        if not is_ours and any(
            path.name != "README.md" for path in (root / paths.RESULTS).glob("*")
        ):
            raise InputError(f"{root} holds another study, which is kept. Choose a new folder.")
        if own and not is_ours:
            shutil.copytree(own / paths.RESULTS, root / paths.RESULTS, dirs_exist_ok=True)
        folder = Folder(root, self.get(slots.CENSUS).summary["simulated"])
        for (slot, where), value in self._made.items():
            slot.save(folder, value, **self.on_disk(dict(where)))
        if not own:
            tallies = [tally.facts for tally in self.each_source(slots.TALLY)]
            checksums = {path: one for facts in tallies for path, one in facts["checksums"].items()}
            settings, versions = self.inputs.with_absolute_paths(), library_versions()
            provenance.write_provenance(root, settings, self.sources, checksums, versions)
        self._saved[root] = record.read_bytes()
