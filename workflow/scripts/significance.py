from _job import Job, script
from listn.evaluation.tables import against_test_set, significance
from listn.store import slots


@script
def main(job: Job) -> None:
    data = against_test_set(job.get(slots.SCORES), job.read("labels")[0])
    job.write(significance(data, job.settings.evaluation.permutations))
