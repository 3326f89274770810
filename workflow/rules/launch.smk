# Settings, input files, and what happens before and after the jobs.

import json
import re
import sys
from pathlib import Path

import psutil

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
sys.path.insert(0, str(ROOT / "workflow" / "scripts"))

from listn.launch import hooks, settings
from listn.launch.fingerprint import call, stamps
from listn.launch.outdated import clear_outdated
from listn.launch.resources import scaled
from listn.launch.sheets import split_sheets
from listn.launch.sources import DOWNLOADS, SIMULATION, Sources
from listn.messages import InputError


configfile: str(ROOT / "config" / "config.yaml")


try:
    CONFIG = settings.validated(config, ROOT / "workflow/schemas/config.schema.yaml")
    SOURCES = Sources(CONFIG, ROOT / "resources" / "bots.txt")
except InputError as error:
    hooks.stop(error)

TOKENISER = settings.tokeniser_settings(CONFIG)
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


onsuccess:
    set_aside = clear_outdated(
        SOURCES,
        (path for one in workflow.rules for path in one.output),
        (path for job in workflow.dag.jobs for path in job.output),
    )
    hooks.save_provenance(CONFIG, SOURCES)
    hooks.report_success(SOURCES.simulated, set_aside)


onerror:
    hooks.report_failure()
