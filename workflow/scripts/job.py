"""The adapter from every rule to the library function that its `call` parameter names."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

# This checkout's library, ahead of any installed one.
sys.path.insert(0, str(Path(__file__).parent))

from listn.launch.job import run_job

if TYPE_CHECKING:
    snakemake: Any = None

files = snakemake.config["files"]
source = files["sources"].get(snakemake.wildcards.get("source"), [])
sys.exit(
    run_job(
        snakemake.params.call,
        {**files, "source": source, **dict(snakemake.input.items())},
        dict(snakemake.output.items()),
        {**dict(snakemake.wildcards.items()), **dict(snakemake.params.items())},
        snakemake.threads,
        Path(snakemake.log[0]),
    )
)
