from _job import Job, script
from listn.evaluation.sampling import draw_sample
from listn.evaluation.tables import against_known
from listn.store import slots


@script
def main(job: Job) -> None:
    data = against_known(job.get(slots.SCORES), job.get(slots.KNOWN))
    job.put(slots.SAMPLE, draw_sample(data, job.get(slots.STANDARD), job.settings.annotation.top))
