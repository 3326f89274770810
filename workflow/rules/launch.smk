# The settings, the user's files, and what happens before and after the jobs.

import json
import os
import re
import sys
from pathlib import Path

import psutil

if sys.version_info < (3, 14):
    sys.exit("Error: LISTN needs Python 3.14 or later, for Snakemake too.")

ROOT = Path(str(workflow.current_basedir)).resolve().parents[1]
# A checkout's library, ahead of any installed one. A wheel's is on the path already.
sys.path.insert(0, str(ROOT / "src"))

from listn.launch.hooks import Launch, stop
from listn.launch.outdated import ASKING
from listn.launch.resources import scaled
from listn.model.variants import LISTN_C, fit_settings, models_for
from listn.periods import POSTS_IN_A_JOB
from listn.store import paths


configfile: str(ROOT / "config" / "config.yaml")


LAUNCH = Launch(workflow, config)
SETTINGS, FILES = LAUNCH.settings, LAUNCH.files
BASE_ENV = str(ROOT / "envs" / "base.yaml")
FIT_ENV = str(ROOT / "envs" / "fit.yaml")

# Without a budget, Snakemake would ignore the memory that rules declare.
if workflow.local_exec and "mem_mb" not in workflow.global_resources:
    workflow.register_resource("mem_mb", int(0.8 * psutil.virtual_memory().total / 2**20))


wildcard_constraints:
    model="listn-ca?",
    batch=r"\d{4}-[WQ\d_-]+",
    source=r"[\w-]+",
    ks=r"[\d_]+",
    seeds=r"[\d_]+",


onstart:
    LAUNCH.begin()


onsuccess:
    LAUNCH.succeed()


onerror:
    LAUNCH.fail(log)
