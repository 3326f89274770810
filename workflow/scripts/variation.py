from _job import Job, script
from listn.evaluation.variation import variation
from listn.model.variants import LISTN_C
from listn.store import slots


@script
def main(job: Job) -> None:
    fit, words = job.get(slots.EMBEDDINGS, model=LISTN_C), job.get(slots.VOCABULARY).words
    terms, baselines = job.get(slots.TERMS), job.get(slots.BASELINE_SCORES)
    clusters, shuffled = job.read("clusters"), next(iter(job.read("shuffled")), None)
    job.write_parts(variation(fit, words, terms, baselines, clusters, shuffled, job.simulated))
