from _job import Job, script
from listn.evaluation.relevance import relevance_by_step
from listn.store import slots


@script
def main(job: Job) -> None:
    fit, counts = job.fit(), job.each_step(slots.COUNTS)
    job.write(relevance_by_step(fit, counts, job.get(slots.CATEGORIES), job.settings))
