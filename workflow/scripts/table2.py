from _job import Job, script
from listn.evaluation.tables import against_test_set, table2
from listn.store import slots


@script
def main(job: Job) -> None:
    data = against_test_set(job.get(slots.SCORES), job.read("labels")[0])
    known, standard = job.get(slots.KNOWN), job.get(slots.STANDARD)
    job.write(table2(data, known, standard, job.settings.evaluation.resamples))
