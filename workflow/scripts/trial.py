from _job import Job, script
from listn.model.fit import validate_setting
from listn.store import slots


@script
def main(job: Job) -> None:
    counts, vocabulary = job.each_step(slots.COUNTS), job.get(slots.VOCABULARY)
    job.write(validate_setting(counts, vocabulary, job.settings.model, job.threads))
