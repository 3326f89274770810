from _job import Job, script
from listn.lexicon.subgroups import find_subgroups
from listn.model.variants import LISTN_C
from listn.store import slots


@script
def main(job: Job) -> None:
    fit = job.get(slots.EMBEDDINGS, model=LISTN_C)
    job.put(slots.SUBGROUPS, find_subgroups(fit, job.each_step(slots.COUNTS), job.settings))
