"""What keeps the project's own parts in step."""

import ast
import re
import sys
import tomllib

import polars as pl
import pytest
import yaml

from listn.cli import snakemake_arguments
from listn.launch.fingerprint import PACKAGE, source_files
from listn.launch.settings import validated
from listn.launch.sources import Sources
from listn.model.embeddings import Embeddings
from support import ROOT

DEFAULTS = yaml.safe_load((ROOT / "config/config.yaml").read_text())
CONDA_NAMES = {"matplotlib-base": "matplotlib", "pytorch-cpu": "torch", "pytorch-gpu": "torch"}
IMPORT_NAMES = {
    "sklearn": "scikit-learn",
    "dateutil": "python-dateutil",
    "backports": "backports.zstd",
}
LAYERS = [
    "launch",
    "files",
    "text",
    "corpus",
    "labels",
    "simulation",
    "matrices",
    "model",
    "scoring",
    "evaluation",
    "analysis",
    "report",
]
RULES = re.findall(
    r'conda:\s+(\w+).*?call=call\("([\w.]+)\.\w+"\)',
    "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk")),
    re.DOTALL,
)


def conda_pins(name):
    entries = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    return {
        CONDA_NAMES.get(name, name): version for name, version in (e.split(" =") for e in entries)
    }


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module


@pytest.mark.parametrize("name", ["base", "fit", "fit-cuda"])
def test_conda_envs_agree_with_pyproject(name):
    entries = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = dict(entry.partition(";")[0].split("==") for entry in entries)
    assert conda_pins(name).items() - pins.items() == {("python", "3.11")}


def test_each_rules_env_has_what_it_imports_and_only_fits_import_torch():
    assert len(RULES) > 30
    for env, module in RULES:
        files = [path for path in source_files(module) if path.suffix == ".py"]
        used = {name.partition(".")[0] for path in files for name in imports(path)}
        used -= {"listn", "compression", *sys.stdlib_module_names}
        available = conda_pins("fit" if env == "FIT_ENV" else "base")
        assert {IMPORT_NAMES.get(name, name) for name in used} <= available.keys(), module


def test_imports_flow_one_way():
    for number, layer in enumerate(LAYERS[1:], 1):
        for path in (PACKAGE / layer).glob("*.py"):
            packages = {name.split(".")[1] for name in imports(path) if name.startswith("listn.")}
            assert not packages & set(LAYERS[number + 1 :]), path


def test_every_setting_is_documented():
    def names(section):
        for key, value in section.items():
            yield from names(value) if isinstance(value, dict) and value else [key]

    text = (ROOT / "docs/settings.md").read_text()
    assert [name for name in names(DEFAULTS) if not re.search(rf"[`.]{name}`", text)] == []


def test_a_folder_of_posts_may_hold_other_tables(tmp_path):
    for name in (
        "a.csv",
        "RC_2018-04.zst",
        "categories.csv",
        "README.md",
        "ck/utterances.jsonl",
        "ck/index.json",
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    corpus = DEFAULTS["corpus"] | {
        "paths": str(tmp_path),
        "categories": str(tmp_path / "categories.csv"),
    }
    config = validated(DEFAULTS | {"corpus": corpus}, ROOT / "workflow/schemas/config.schema.yaml")
    sources = Sources(config, ROOT / "resources/bots.txt")
    assert {path.name for path in sources.posts.values()} == {
        "a.csv",
        "RC_2018-04.zst",
        "utterances.jsonl",
    }
    assert not sources.simulated and not sources.lexicons


def test_listn_run_puts_the_folders_config_under_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").touch()
    arguments = snakemake_arguments(["target", "-c", "1", "--configfile", "more.yaml"])
    assert arguments[2:] == ["target", "-c", "1", "--configfile", "config.yaml", "more.yaml"]


def test_embeddings_of_format_1_still_open(tmp_path):
    (tmp_path / "fit.json").write_text('{"format": 1, "steps": ["2018-04"]}')
    row = {"step": ["2018-04"], "d0": [1.0], "d1": [2.0], "bias": [3.0]}
    pl.DataFrame(row | {"word": ["d7"]}).write_parquet(tmp_path / "words.parquet")
    pl.DataFrame(row | {"user": [0], "active": [True]}).write_parquet(tmp_path / "users.parquet")
    fit = Embeddings(tmp_path)
    assert fit.words("2018-04").vectors.tolist() == [[1, 2]] and fit.vocabulary.to_list() == ["d7"]
    assert fit.users("2018-04")[1].bias.tolist() == [3]
