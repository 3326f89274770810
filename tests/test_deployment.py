"""The same results from an installed package, from conda envs and from a Slurm cluster."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from support import ENV, ROOT, SNAKEMAKE, Project, merged, with_pretend_gpus

pytestmark = pytest.mark.deployment


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_an_installed_wheel_works_anywhere_and_is_not_written_to(study, tmp_path):
    venv, work = tmp_path / "venv", tmp_path / "my study"
    run(sys.executable, "-m", "venv", venv)
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
    run(venv / "bin/pip", "install", "--no-deps", "--compile", *tmp_path.glob("*.whl"))
    packed = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert all(name.startswith(("listn/", "listn-")) for name in packed)
    # The dependencies are borrowed. A folder added this way does not bring the checkout with it.
    (next(venv.glob("lib/*/site-packages")) / "borrowed.pth").write_text(
        sysconfig.get_path("purelib")
    )
    before, listn = set(venv.rglob("*")), venv / "bin/listn"
    assert "listn 0." in run(listn, "--version") and "examples" in run(listn, "--help")
    run(listn, "init", work)
    assert "such as 2018-04" in (work / "config.yaml").read_text()
    project = Project(work, study.settings)
    project.command()
    output = run(listn, "run", *(f"results/{name}" for name in study.targets), cwd=work)
    assert str(ROOT / "workflow") not in output and study.outcome(project) == study.expected
    run(listn, "run", "--report", "snakemake.html", "results/table2.csv", cwd=work)
    assert "table2.csv" in (work / "snakemake.html").read_text()
    assert set(venv.rglob("*")) == before


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")
def test_pip_builds_the_same_package_from_a_git_address(tmp_path):
    clone = tmp_path / "clone"
    for name in run("git", "ls-files", cwd=ROOT).splitlines():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "--force", "."], ["commit", "-m", "All"]):
        run(*git, *arguments, cwd=clone)

    def packed(source, folder):
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
        with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
            return {name: wheel.read(name) for name in wheel.namelist()}

    assert packed(f"git+{clone.as_uri()}", tmp_path / "git") == packed(ROOT, tmp_path / "folder")


@pytest.mark.skipif(not shutil.which("conda"), reason="needs conda")
def test_conda_envs_from_a_launcher_that_holds_only_snakemake(study, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "launcher")
    run(tmp_path / "launcher/bin/pip", "install", f"snakemake=={version('snakemake')}")
    project = Project(
        tmp_path / "work", merged(study.settings, {"word2vec": {"trainer": "gensim"}})
    )
    path = f"{tmp_path / 'launcher/bin'}:{Path(shutil.which('conda')).parent}:/usr/bin:/bin"
    code, output = project.attempt("all", launcher=[tmp_path / "launcher/bin/snakemake"])
    assert code and "Add `--sdm conda`" in output
    project.build(
        "all",
        launcher=[tmp_path / "launcher/bin/snakemake"],
        options=["--cores", "2", "--sdm", "conda", "--conda-prefix", ROOT / ".snakemake/conda"],
        env=os.environ | {"PATH": path},
    )
    assert "gensim" in json.loads((project.results / "provenance/run.json").read_text())["versions"]
    local = Project(study.folder / "clean", {})
    # Other builds of the numeric libraries round otherwise, which may move a K-means run.
    counted = (
        one.table("table2.csv")
        .filter(pl.col.method != "word2vec-bootstrap", model="baseline")
        .select("method", "ap")
        for one in (project, local)
    )
    assert_frame_equal(*counted, abs_tol=0.01)
    fitted = (
        one.table("table2.csv").filter(method="community").select("model", "ap")
        for one in (project, local)
    )
    assert_frame_equal(*fitted, abs_tol=0.01)


def on_slurm(project, target, *options, env=ENV):
    """The exit code, the output, and the state in which each submission ended."""
    site = "--default-resources slurm_partition=short --slurm-no-account"
    eager = "--slurm-init-seconds-before-status-checks 1 --seconds-between-status-checks 1"
    options += ("--profile", ROOT / "profiles/slurm", "--slurm-status-command", "squeue")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as state:
        cluster = ["unshare", "--net", "--mount", sys.executable, ROOT / "tests/slurm_cluster.py"]
        code, output = project.attempt(
            target,
            launcher=[*cluster, state, *SNAKEMAKE],
            options=[*options, *site.split(), *eager.split()],
            env=env,
        )
        return code, output, re.findall(r"JobState=(\w+)", Path(state, "jobs.txt").read_text())


@pytest.mark.skipif(
    not shutil.which("slurmctld") or os.geteuid() != 0, reason="needs Slurm and root"
)
def test_slurm_gives_the_local_table2_and_a_gpu_to_a_cuda_fit(study, tmp_path):
    project = Project(tmp_path / "work", study.settings)
    code, output, submitted = on_slurm(project, "table2.csv")
    assert code == 0, output[-4000:]
    assert (project.results / "table2.csv").read_bytes() == study.expected["table2.csv"]
    assert set(submitted) == {"COMPLETED"}
    assert len(list((project.folder / ".snakemake/slurm_logs").glob("*kmeans*"))) <= 1
    assert "Posts per month" in output

    # The node's GPU is only pretended, so the fit gets as far as asking why it does not work.
    env, seen = with_pretend_gpus(tmp_path)
    project.change({"model": {"device": "cuda"}})
    _, output, _ = on_slurm(project, "model/listn-c", "--force", "--retries", "0", env=env)
    assert set(seen.read_text().split()) == {"0"}, output[-4000:]
