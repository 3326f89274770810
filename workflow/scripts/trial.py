from _job import Job, script
from listn.model.fit import validate_setting
from listn.store import slots


@script
def main(job: Job) -> None:
    content, vocabulary = job.content(), job.get(slots.VOCABULARY)
    job.write(validate_setting(content, vocabulary, job.settings.model, job.threads))
