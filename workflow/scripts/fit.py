from pathlib import Path

from _job import Job, script
from listn.model.fit import fit_model
from listn.model.variants import LISTN_CA
from listn.store import paths, slots


@script
def main(job: Job) -> None:
    content, vocabulary = job.content(), job.get(slots.VOCABULARY)
    links = job.each_step(slots.ADJACENCY) if job.wildcards["model"] == LISTN_CA else {}
    settings, checkpoint = job.settings.model, Path(paths.CHECKPOINT.format(**job.wildcards))
    with job.folder.scratch(job.wildcards["model"]) as scratch:
        fit = fit_model(content, links, vocabulary, settings, job.threads, checkpoint, scratch)
    job.put(slots.EMBEDDINGS, fit)
