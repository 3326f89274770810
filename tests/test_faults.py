"""A killed run, a full disk and a second run never leave a wrong result."""

import os
import signal
import subprocess
import time

import pytest

from support import ENV, Project, rules_run

pytestmark = pytest.mark.deployment

STAGES = ("ingest", "census", "tokenise", "vocabulary", "content", "fit", "kmeans", "table2")


def start(project, targets):
    return subprocess.Popen(
        project.command(*targets),
        env=ENV,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_a_run_killed_in_each_stage_carries_on(study, tmp_path):
    project = Project(tmp_path, study.settings)
    for stage in STAGES:
        with start(project, study.targets) as process:
            assert any(stage in rules_run(line) for line in process.stderr), stage
            time.sleep(0.2)
            os.killpg(process.pid, signal.SIGKILL)
    # What a writer that is not atomic would have left behind.
    (project.results / "table2.csv").write_text("model,meth")
    project.build(*study.targets)
    assert study.outcome(project) == study.expected
    assert not list(project.results.rglob("*.partial*"))


def test_a_second_run_in_the_same_folder_is_refused(study, tmp_path):
    project = Project(tmp_path, study.settings)
    with start(project, study.targets) as process:
        assert any(rules_run(line) for line in process.stderr)
        message = project.refusal("lexicon.csv")
        os.killpg(process.pid, signal.SIGKILL)
    assert "Another run" in message


def test_a_full_disk(study, tmp_path):
    project = Project(tmp_path, study.settings)
    project.results.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", project.results]
    ).returncode:
        pytest.skip("needs the right to mount")
    try:
        code, output = project.attempt(*study.targets)
        assert code and "Error: The disk is full" in output
        subprocess.run(["mount", "-o", "remount,size=500m", project.results], check=True)
        project.build(*study.targets)
        assert study.outcome(project) == study.expected
    finally:
        subprocess.run(["umount", project.results], check=True)
