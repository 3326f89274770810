"""What keeps the project's own parts in step."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from listn import settings_text
from listn.inputs import Inputs
from listn.launch.command import snakemake_arguments
from listn.launch.fingerprint import PACKAGE, Code, Fingerprints
from listn.messages import InputError
from listn.settings import validated
from support import ROOT

IMPORT_NAMES = {
    "sklearn": "scikit-learn",
    "llvmlite": "numba",  # it comes with it
    "dateutil": "python-dateutil",
}
LAYERS = [
    "text",
    "sources",
    "corpus",
    "labels",
    "simulation",
    "model",
    "scoring",
    "usage",
    "lexicon",
]
LAYERS += ["glossary", "evaluation", "explorer", "launch"]
RULES = re.findall(
    r'conda:\s+(\w+).*?"\.\./(scripts/\w+\.py)"',
    "".join(path.read_text() for path in (ROOT / "workflow/rules").glob("*.smk")),
    re.DOTALL,
)
PINS = dict(re.findall(r"(\S+)==(\S+)", (ROOT / "envs/pins.txt").read_text()))


def conda_pins(name):
    entries = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
    *from_conda, _, from_pip = entries
    return dict(re.split(" =|==", entry) for entry in (*from_conda, *from_pip["pip"]))


@pytest.mark.parametrize("name", ["base", "fit"])
def test_conda_envs_have_the_pinned_versions(name):
    pins = conda_pins(name)
    assert pins.pop("python") == (ROOT / ".python-version").read_text().strip()
    assert dict(pins.items() - PINS.items()).keys() <= {"gensim"}


def test_the_package_states_ranges_that_hold_the_pins():
    entries = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    for requirement in map(Requirement, entries):
        assert "==" not in str(requirement) and PINS[requirement.name] in requirement.specifier


def test_each_rules_env_has_what_it_imports_and_only_fits_import_torch(tmp_path):
    fingerprints = Fingerprints(tmp_path / "memory.json")
    shared = fingerprints.files_needed(ROOT / "workflow/scripts/_job.py")
    assert len(RULES) == len(list(ROOT.glob("workflow/scripts/[a-z]*.py")))
    for env, script in RULES:
        files = {*shared, *fingerprints.files_needed(ROOT / "workflow" / script)}
        codes = (Code(ROOT / path) for path in files if path.endswith(".py"))
        used = {name.partition(".")[0] for code in codes for name in code.imports}
        used -= {"listn", "_job", *sys.stdlib_module_names}
        available = conda_pins("fit" if env == "FIT_ENV" else "base")
        assert {IMPORT_NAMES.get(name, name) for name in used} <= available.keys(), script


def test_a_remembered_fingerprint_follows_every_file_even_one_that_came_later(
    tmp_path, monkeypatch
):
    monkeypatch.setattr("listn.launch.fingerprint.PACKAGE", tmp_path)
    (script := tmp_path / "script.py").write_text("import listn.later")

    def digest(memory="memory.json"):
        found = (fingerprints := Fingerprints(tmp_path / memory)).code(script)
        fingerprints.remember()
        return found

    digests = [digest()]
    for text in ("A = 1", "A = 22", "A = 22  # a comment"):
        (tmp_path / "later.py").write_text(text)
        digests.append(digest())
    assert len({*digests}) == 3 and digests[2] == digests[3]
    # A memory that is cut short, or cannot be written, only costs time.
    (tmp_path / "memory.json").write_text("{")
    assert digest() == digest("script.py/memory.json") == digests[3]


def test_imports_flow_one_way_and_stages_know_no_path():
    for number, layer in enumerate(LAYERS[:-1]):
        for path in (PACKAGE / layer).glob("*.py"):
            names = [name for name in Code(path).imports if name.startswith("listn.")]
            assert not {name.split(".")[1] for name in names} & set(LAYERS[number + 1 :]), path
            stored = [name for name in names if name.startswith("listn.store")]
            assert all(name.startswith("listn.store.whole") for name in stored), path


def test_the_config_and_the_manual_are_written_from_the_settings():
    mend = "Run `python -m listn.settings_text`."
    assert settings_text.CONFIG.read_text() == settings_text.commented_config(), mend
    manual = settings_text.MANUAL.read_text()
    assert manual == settings_text.with_table(manual) and "`model.als.cg_steps`" in manual, mend
    assert validated(yaml.safe_load(settings_text.CONFIG.read_text())) == validated({})


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("filters: {min_user: 3}", "`filters.min_user`. Did you mean `min_users`"),
        ("min_steps: 3", "Did you mean `filters.min_steps`"),
        ("clusters: {k: five}", "`clusters.k` must be a list"),
        (
            "filters: {min_users: 0}",
            "`filters.min_users` must be greater than or equal to 1, not 0",
        ),
        ("corpus: {start: April}", "`corpus.start` must be like 2018-04"),
        ("corpus: {columns: {txt: said}}", "`corpus.columns.txt` must be 'author'"),
        ("corpus: posts.csv", "`corpus` must be a section"),
        ("downloads: {a: {url: 'https://example.org', sha: x}}", "Did you mean `sha256`"),
        ("language: ja", "cannot split"),
    ],
)
def test_a_bad_setting_is_named(config, cause):
    with pytest.raises(InputError, match=cause):
        validated(yaml.safe_load(config))


def test_settings_as_people_type_them():
    typed = "{corpus: {paths: a.csv, start: 2018, end: 2019-04-30, step: Week}, lexicons: null, "
    typed += "language: pt_BR, model: {lambda1: 1e-3, dimensions: 5.0}}"
    found = validated(yaml.safe_load(typed)).select("corpus", "language", "lexicons", "model")
    assert json.dumps([found[f"corpus.{name}"] for name in ("paths", "start", "end", "step")]) == (
        '[["a.csv"], "2018", "2019-04-30", "week"]'
    )
    assert (found["language"], found["lexicons"], found["model.lambda1"]) == ("pt", [], 0.001)


def test_a_folder_of_posts_may_hold_other_tables(tmp_path):
    posts = {"a.csv", "RC_2018-04.zst", "ck/utterances.jsonl"}
    (tmp_path / "ck").mkdir()
    for name in (*posts, "categories.csv", "README.md", "ck/index.json"):
        (tmp_path / name).touch()
    settings = validated({"corpus": {"paths": tmp_path, "categories": tmp_path / "categories.csv"}})
    assert {str(path.relative_to(tmp_path)) for path in Inputs(settings).posts} == posts


def test_listn_run_puts_the_folders_config_under_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "config.yaml").touch()
    arguments = snakemake_arguments(["target", "-c", "1", "--configfile", "more.yaml"], True)
    assert arguments[2:] == ["target", "-c", "1", "--configfile", "config.yaml", "more.yaml"]
    assert snakemake_arguments([], False)[:2] == ["--cores", "all"]


def test_the_library_imports_without_unix_modules_or_snakemake():
    code = "import sys; sys.modules.update(fcntl=None, snakemake=None); "
    code += "import listn.cli, listn.run, listn.launch.hooks"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT / "src")


@pytest.mark.parametrize(
    ("pretence", "cause"),
    [
        ("platform.python_version_tuple = lambda: ('3', '13', '0')", "3.14 or 3.15"),
        ("sys.platform = 'darwin'; platform.machine = lambda: 'x86_64'", "Intel Macs"),
        ("sys.platform = 'win32'", "WSL"),
    ],
)
def test_run_says_in_one_line_where_it_cannot_install(tmp_path, pretence, cause):
    code = f"import platform, runpy, sys; run = runpy.run_path({str(ROOT / 'run')!r}); {pretence}; "
    command = [sys.executable, "-c", code + "run['supported_python']()"]
    done = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True)
    assert len(done.stderr.splitlines()) == 1 and cause in done.stderr
