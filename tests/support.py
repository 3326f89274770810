"""Small corpora, and ways to put them through the library and the workflow."""

import json
import os
import random
import re
import subprocess
import sys
from functools import cache
from itertools import accumulate
from pathlib import Path

import polars as pl
import wordfreq
import yaml

from listn.settings import validated
from listn.store import slots
from listn.study import Study

ROOT = Path(__file__).resolve().parents[1]
APRIL = 1522540800
# Most tests read from Snakemake's own output which jobs ran.
ENV = os.environ | {
    "LISTN_DETAILS": "1",
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
}
SNAKEMAKE = [sys.executable, "-m", "snakemake"]

TINY = {
    "simulation": {"posts": 5000, "users": 160, "months": 2},
    "filters": {"min_steps": 1, "min_users": 6},
    "model": {"dimensions": 12},
    "clusters": {"k": [5], "seeds": [0]},
    "word2vec": {"dimensions": 16, "epochs": 1},
    "evaluation": {"resamples": 50, "permutations": 99},
}


def merged(base, changes):
    return base | {
        key: merged(base[key], value) if isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }


def comment(number, **changes):
    return {
        "id": f"c{number}",
        "author": f"kiln{number}",
        "subreddit": "Pottery",
        "created_utc": APRIL + number,
        "link_id": "t3_s1",
        "body": f"a wobbly pot {number}",
    } | changes


def ndjson(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def chatter(authors, posts_each=12, seed=0):
    """Ordinary English posts by these authors, over two months."""
    rng = random.Random(seed)
    return [
        comment(
            number,
            author=authors[number % len(authors)],
            created_utc=APRIL + 3600 * rng.randrange(24 * 60),
            link_id=f"t3_s{rng.randrange(40)}",
            body=prose(rng, "en"),
        )
        for number in range(len(authors) * posts_each)
    ]


@cache
def _frequencies(language):
    table = wordfreq.get_frequency_dict(language, "small")
    words = [word for word in table if word.isalpha()]
    return words, list(accumulate(table[word] for word in words))


def prose(rng, language, length=14):
    words, weights = _frequencies(language)
    return " ".join(rng.choices(words, cum_weights=weights, k=length))


def study_of(posts, **settings):
    """Nothing is computed until it is asked for."""
    is_records = isinstance(posts, list) and isinstance(posts[0], dict)
    return Study.of(pl.DataFrame(posts) if is_records else posts, settings, progress=False)


def read_corpus(*sources, **corpus):
    """The account of these files, and their kept posts."""
    study = study_of(list(sources), corpus=corpus, report={"min_members": 1})
    census = study.get(slots.CENSUS)
    summary = census.summary
    assert summary["posts_read"] == summary["posts_kept"] + sum(summary["dropped"].values())
    table = pl.concat(
        one.with_columns(source=pl.lit(n, pl.UInt32)) for n, one in enumerate(study.posts())
    )
    return summary, table.join(census.excluded, on=["source", "record"], how="anti").collect()


class Project:
    """A working directory with its settings."""

    def __init__(self, folder, settings, root=ROOT):
        self.folder, self.settings, self.root = folder, settings, root
        self.results = folder / "results"
        folder.mkdir(parents=True, exist_ok=True)

    def change(self, changes):
        self.settings = merged(self.settings, changes)

    def command(self, *targets, options=("--cores", "2"), launcher=SNAKEMAKE):
        config = self.folder / "config.yaml"
        config.write_text(yaml.safe_dump(self.settings))
        where = ["--snakefile", self.root / "Snakefile", "--directory", self.folder]
        names = [f"results/{name}" if "." in name or "/" in name else name for name in targets]
        return [*launcher, *where, "--configfile", config, *options, "--", *names]

    def attempt(self, *targets, env=ENV, **how):
        done = subprocess.run(
            self.command(*targets, **how), cwd=self.root, env=env, capture_output=True, text=True
        )
        return done.returncode, done.stdout + done.stderr

    def build(self, *targets, **how):
        code, output = self.attempt(*targets, **how)
        assert code == 0, output[-4000:]
        return output

    def refusal(self, *targets, exists=False):
        """The one message of a run that must fail."""
        code, output = self.attempt(*targets)
        assert code != 0 and "Traceback" not in output, output[-4000:]
        (message,) = re.findall(r"^Error: (.*)", output, re.MULTILINE)
        assert exists or not any((self.results / name).exists() for name in targets)
        return message

    def listn(self, *arguments):
        command = [sys.executable, "-m", "listn.cli", *arguments]
        env = ENV | {"PYTHONPATH": str(self.root / "src")}
        done = subprocess.run(command, cwd=self.folder, env=env, capture_output=True, text=True)
        return done.stdout + done.stderr

    def table(self, name):
        path = self.results / name
        return pl.read_parquet(path) if name.endswith("parquet") else pl.read_csv(path)


def with_pretend_gpus(folder):
    """An environment whose nvidia-smi lists two, and a file of those that its callers could see."""
    seen, tool = folder / "seen", folder / "nvidia-smi"
    tool.write_text(f"#!/bin/sh\necho $CUDA_VISIBLE_DEVICES >> {seen}; echo GPU-a; echo GPU-b")
    tool.chmod(0o755)
    env = {name: value for name, value in ENV.items() if "CUDA" not in name}
    return env | {"PATH": f"{folder}{os.pathsep}{ENV['PATH']}"}, seen


def rules_run(output):
    return re.findall(r"^(?:local)?(?:rule|checkpoint) (\w+):", output, re.MULTILINE)


def simulated_files(folder, language="en", **size):
    """A simulated community as a user's own files."""
    from listn.simulation.posts import simulate

    folder.mkdir(parents=True, exist_ok=True)
    community = simulate(validated({"simulation": TINY["simulation"] | size}).simulation, language)
    pl.concat(community.posts).write_parquet(folder / "posts.parquet")
    (folder / "lexicon.txt").write_text(community.known)
    community.categories.write_csv(folder / "categories.csv")
    truth = community.truth
    truth.select("word", label=(pl.col.kind == "term").cast(int)).write_csv(folder / "labels.csv")
    return pl.read_parquet(folder / "posts.parquet"), set(truth.filter(kind="term")["word"])


def data_in(page):
    """What an explorer holds, with each term as a dict."""
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page.read_text())[1])
    return data, [dict(zip(data["columns"], row, strict=True)) for row in data["terms"]]


def expect(locator):
    from playwright.sync_api import expect

    return expect(locator)
