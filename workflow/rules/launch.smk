# Settings, input files, and what happens before and after the jobs.

import json
import os
import re
import sys
from pathlib import Path

import psutil

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
sys.path.insert(0, str(ROOT / "workflow" / "scripts"))

from listn.launch import hooks, outdated, settings
from listn.launch.fingerprint import call
from listn.launch.job import Notices, quit_if_orphaned
from listn.launch.resources import scaled
from listn.launch.sources import ARRIVAL, DOWNLOADS, SIMULATION, Sources
from listn.messages import NOTICE, InputError, log

quit_if_orphaned()
log.setLevel(NOTICE)
log.addHandler(SAID := Notices())
log.propagate = False


configfile: str(ROOT / "config" / "config.yaml")


try:
    CONFIG = settings.validated(config, ROOT / "workflow/schemas/config.schema.yaml")
    SOURCES = Sources(CONFIG, ROOT / "resources" / "bots.txt")
    if SOURCES.simulated:
        outdated.refuse_to_replace_a_study()
except InputError as error:
    hooks.stop(error)
config["files"] = SOURCES.for_jobs()
if not ARRIVAL.exists():
    ARRIVAL.parent.mkdir(parents=True, exist_ok=True)
    ARRIVAL.touch()
SET_ASIDE = []

TOKENISER = settings.tokeniser_settings(CONFIG)
DROPS_LANGUAGES = CONFIG["text"]["other_languages"] == "drop" and CONFIG["language"] != "und"
HAS_LABELS = bool(SOURCES.simulated or SOURCES.test_set or SOURCES.annotations)
BASE_ENV = str(ROOT / "envs" / "base.yaml")
CUDA = CONFIG["model"]["device"] == "cuda"
FIT_ENV = str(ROOT / "envs" / ("fit-cuda.yaml" if CUDA else "fit.yaml"))

# Without a budget, Snakemake would ignore the memory that rules declare.
if workflow.local_exec and "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", int(0.8 * psutil.virtual_memory().total / 2**20))


wildcard_constraints:
    model="listn-ca?",
    step=r"\d{4}-[WQ]?\d+",
    source=r"[\w-]+",
    k=r"\d+",
    seed=r"\d+",


onstart:
    hooks.begin()
    try:
        outputs = (path for one in workflow.rules for path in one.output)
        opened = outdated.results_for_people(outputs, SOURCES)
    except InputError as error:
        hooks.stop(error)
    if not workflow.touch:
        SET_ASIDE.extend(outdated.set_aside(opened, str(ROOT / "Snakefile"), CONFIG, SOURCES))
    hooks.save_provenance(CONFIG, SOURCES, finished=False)


onsuccess:
    outdated.prune(SOURCES)
    hooks.save_provenance(CONFIG, SOURCES, finished=True)
    hooks.report_success(SOURCES.simulated, SAID.texts, SET_ASIDE)


onerror:
    hooks.report_failure(SET_ASIDE)
