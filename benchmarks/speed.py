"""Each job and stage beside its peers, in one run."""

import argparse
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from harness import (
    CORES,
    Cost,
    build,
    build_afresh,
    measure_command,
    print_table,
    quickest,
    seconds,
)

# Stages are compared core for core, and Polars reads this when it is imported.
os.environ["POLARS_MAX_THREADS"] = "1"

import numpy as np
import polars as pl
import torch

import peers
from exports import write_dump, write_small_files, write_telegram
from listn.corpus.steps import tokenise_steps
from listn.model.adam import Trainer
from listn.model.als import Sweeper
from listn.model.devices import choose_device, workers_for
from listn.model.least_squares import Update
from listn.model.objective import Objective
from listn.model.rows import filled_rows
from listn.settings import Adam, validated
from listn.sources.posts import PostReader
from listn.store.formats import Folder
from listn.store.paths import BOTS
from listn.text.tokeniser import Tokeniser
from solvers import stored_steps

Row = list[object]
OBJECTIVE = Objective(100, 3, 10, 0.01)
ROUNDS = 2


def compared(name: str, ours: float, peer: float) -> Row:
    return [name, f"{ours:.3g} s", f"{peer:.3g} s", f"{peer / ours:.1f}x"]


def alone(name: str, cost: Cost) -> Row:
    return [
        name,
        f"{cost.seconds:.1f} s, {cost.gigabytes:.1f} GB ({cost.largest_job:.1f} in one job)",
        "",
        "",
    ]


def whole_job(name: str, ours: Cost, earlier: Cost | None = None) -> Iterator[Row]:
    yield alone(name, ours)
    if earlier:
        title = f"- against the earlier release ({earlier.gigabytes:.1f} GB)"
        yield compared(title, ours.seconds, earlier.seconds)


def counting_time(posts: Path, every: int = 1) -> float:
    """NLTK's time for the whole file, or as scaled up from every nth post."""
    sample = pl.scan_parquet(posts).select("body").gather_every(every).collect(engine="streaming")
    return every * seconds(lambda: peers.nltk_counts(sample["body"].fill_null("").to_list()))


def in_a_new_process(code: str, folder: Path, python: str = sys.executable) -> Cost:
    """So that imports count."""
    path = f"import sys; sys.path.append({str(Path(__file__).parent.resolve())!r})"
    return measure_command([python, "-c", f"{path}; {code}"], folder)


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.work = options, options.work.resolve()
        self.run = self.work / "run"
        size = {"posts": options.posts, "users": options.users}
        build(self.work / "simulation", {"simulation": size}, "simulation/posts.parquet")
        made = self.work / "simulation/results/simulation"
        self.posts = made / "posts.parquet"
        truth = pl.read_csv(made / "truth.csv").select(
            "word", label=(pl.col.kind == "term").cast(int)
        )
        truth.head(1803).write_csv(self.work / "test_set.csv")
        self.settings: dict[str, Any] = {
            "corpus": {"paths": [str(self.posts)], "categories": str(made / "categories.csv")},
            "filters": {"min_users": options.min_users},
            "lexicons": [str(made / "simulated_lexicon.txt")],
            "test_set": str(self.work / "test_set.csv"),
            "model": {"device": options.device},
        }

    def _builds(self, settings: dict[str, Any], target: str, folder: Path) -> list[Cost]:
        """Ours, and then the earlier release's if there is one."""
        costs = [build_afresh(folder, settings, target)]
        if earlier := self.options.earlier:
            costs.append(build_afresh(self.work / "earlier", settings, target, earlier.resolve()))
        return costs

    def first(self) -> Iterator[Row]:
        settings, folder = {"language": "en"}, self.work / "small"
        build(self.work / "warming", settings, "table2.csv")  # the first time, Numba compiles
        yield from whole_job("The README's command", *self._builds(settings, "table2.csv", folder))

    def real(self) -> Iterator[Row]:
        for path, min_steps, min_users in self.options.corpus:
            posts, filters = (
                Path(path).resolve(),
                {"min_steps": int(min_steps), "min_users": int(min_users)},
            )
            settings, name = (
                {"corpus": {"paths": [str(posts)]}, "filters": filters},
                posts.parent.name,
            )
            folder, code = self.work / "small", f"listn.fit({str(posts)!r}, filters={filters})"
            # In turn, so that a slow spell of the machine falls on all.
            builds, countings, fits = [], [], []
            for _ in range(ROUNDS):
                builds.append(self._builds(settings, "lexicon.csv", folder))
                countings.append(counting_time(posts))
                fits.append(in_a_new_process(f"import listn; {code}", self.work))
            built, *earlier = map(quickest, zip(*builds, strict=True))
            counting, fit = min(countings), quickest(fits)
            yield from whole_job(f"{name}: lexicon.csv", built, *earlier)
            yield compared("- against NLTK's counting", built.seconds, counting)
            yield alone(f"{name}: listn.fit", fit)
            yield compared("- against NLTK's counting", fit.seconds, counting)
            for peer in ("scattertext_terms", "fighting_words") if self.options.peer_python else ():
                code = f"import list_peers; list_peers.{peer}({str(posts)!r})"
                cost = in_a_new_process(code, self.work, self.options.peer_python)
                yield compared(f"- against {peer}", fit.seconds, cost.seconds)

    def table2(self) -> Iterator[Row]:
        costs = self._builds(self.settings, "table2.csv", self.run)
        yield from whole_job("Posts to table2.csv", *costs)

    def lexicon(self) -> Iterator[Row]:
        costs = self._builds(self.settings, "lexicon.csv", self.run)
        yield from whole_job("Posts to lexicon.csv", *costs)
        title = "- against NLTK's counting, scaled up from every 80th post"
        yield compared(title, costs[0].seconds, counting_time(self.posts, 80))
        yield alone("Nothing to do", build(self.run, self.settings, "lexicon.csv"))

    def tenfold(self) -> Iterator[Row]:
        build(self.run, self.settings, "lexicon.csv")
        in_a_new_process("import tenfold; tenfold.copy_users()", self.run)
        cost = in_a_new_process("import tenfold; tenfold.fit()", self.run)
        yield alone("Two sweeps of a fit, with each user copied ten times", cost)

    def tokenise(self) -> Iterator[Row]:
        for path in (self.posts, *(Path(path) for path, *_ in self.options.corpus)):
            frame = pl.read_parquet(path, n_rows=450_000).with_row_index("record")
            frame = frame.rename({"body": "text", "subreddit": "community", "created_utc": "time"})
            posts = frame.with_columns(source=0).lazy()
            ours = seconds(partial(list, tokenise_steps([posts], Tokeniser())))
            peer = seconds(partial(peers.nltk_counts, frame["text"].fill_null("").to_list()))
            yield compared(f"Clean, tokenise and count, one core, {path.parent.name}", ours, peer)

    @cached_property
    def _dumps(self) -> dict[str, Path]:
        short, long = self.work / "dump.ndjson.zst", self.work / "longer.ndjson.zst"
        write_dump(self.posts, short, 1_000_000)
        # Compressed frames may simply follow one another.
        long.write_bytes(short.read_bytes() * 4)
        return {"1M": short, "4M": long}

    def _beside_a_loop(self, size: str, community: str | None = None) -> Row:
        works = [partial(one, self._dumps[size], community) for one in (ingest, peers.json_loop)]
        # In turn, so that a slow spell of the machine falls on both.
        times = [[seconds(work) for work in works] for _ in range(ROUNDS)]
        kept = "one community" if community else "all"
        return compared(f"Ingest {size} records of 1.4 kB, {kept} kept", *np.min(times, axis=0))

    def ingest(self) -> Iterator[Row]:
        yield self._beside_a_loop("4M")

    def dump(self) -> Iterator[Row]:
        yield self._beside_a_loop("1M")
        yield self._beside_a_loop("4M", "baking1")
        for size, dump in self._dumps.items():
            settings, title = {"corpus": {"paths": [str(dump)]}}, f"{size} records to ingest.json"
            yield from whole_job(title, *self._builds(settings, "ingest.json", self.work / "small"))

    def exports(self) -> Iterator[Row]:
        posts, folder = pl.read_parquet(self.posts, n_rows=200_000), self.work / "exports"

        def read(path: str, target: str) -> Cost:
            return build(
                folder / f"study of {path}", {"corpus": {"paths": [str(folder / path)]}}, target
            )

        for files in (1, 10_000):
            write_small_files(posts, folder / str(files), files)
            yield alone(
                f"200,000 posts in {files:,} JSON files, to vocabulary.parquet",
                read(str(files), "vocabulary.parquet"),
            )
        for copies in (1, 10):
            write_telegram(posts, folder / f"result{copies}.json", copies)
            yield alone(
                f"Ingest one Telegram file of {copies * posts.height:,} posts",
                read(f"result{copies}.json", "ingest.json"),
            )
        shutil.rmtree(folder)

    def solvers(self) -> Iterator[Row]:
        build(self.run, self.settings, "lexicon.csv")
        steps, device = stored_steps(self.run), choose_device(self.options.device)
        matrix = steps[-1][0][np.flatnonzero(filled_rows(steps[-1][0]))]
        start = 0.05 * np.random.default_rng(0).standard_normal((matrix.shape[1], 101), np.float32)
        with workers_for("als", device, CORES) as workers:
            sweeper = Sweeper([[matrix]], [start], OBJECTIVE, workers)
            ours = seconds(lambda: sweeper.sweep(Update(0.01, 3, 1)), 5)
        name = f"One sweep of 3 CG steps, {matrix.shape}, {matrix.nnz:,} cells"
        yield compared(name, ours, min(peers.implicit_sweeps(matrix, 100, CORES, 5)))

        torch.set_num_threads(1)
        trainer = Trainer(steps, OBJECTIVE, Adam(), 0, workers_for("adam", device, CORES))
        batches = trainer.batches(0)[:20]

        def train() -> float:
            for batch in batches:
                trainer.train(*batch)
            return float(trainer.updates.sum())  # waits for a GPU

        ours = seconds(train, 2) / len(batches)
        torch.set_num_threads(CORES)
        peer, (step, rows) = peers.GatherAdam(1, steps[0][0].shape, 100), batches[0]
        targets = torch.from_numpy(steps[step][0][rows].toarray())
        yield compared(
            "One adam step, on one month's tables",
            ours,
            seconds(lambda: peer.train(0, torch.from_numpy(rows), targets), 3),
        )


def ingest(dump: Path, community: str | None) -> None:
    reader = PostReader([dump], validated({"corpus": {"communities": community}}).corpus, BOTS)
    Folder(dump.parent).write_posts("posts.parquet", reader)
    reader.tally()
    dump.with_name("posts.parquet").unlink()


def main() -> None:
    stages = (
        "first",
        "real",
        "table2",
        "lexicon",
        "tokenise",
        "ingest",
        "dump",
        "exports",
        "solvers",
        "tenfold",
    )
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the runs")
    parser.add_argument("--stages", nargs="+", choices=stages, default=stages)
    parser.add_argument(
        "--corpus",
        nargs=3,
        action="append",
        default=[],
        metavar=("POSTS", "MIN_STEPS", "MIN_USERS"),
    )
    parser.add_argument("--earlier", type=Path, help="a checkout of an earlier release, as a peer")
    parser.add_argument("--peer-python", help="the full path of one with Scattertext and ConvoKit")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--posts", type=int, default=4_000_000)
    parser.add_argument("--users", type=int, default=41_000)
    parser.add_argument(
        "--min-users", type=int, default=70, help="gives about the paper's vocabulary"
    )
    options = parser.parse_args()
    bench = Bench(options)
    measures: list[Callable[[], Iterator[Row]]] = [getattr(bench, name) for name in options.stages]
    print_table(
        ["Measure", "LISTN", "Peer", "Speed-up"], (row for rows in measures for row in rows())
    )


if __name__ == "__main__":
    main()
