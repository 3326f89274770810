from _job import Job, script
from listn.labels.test_set import load_test_set


@script
def main(job: Job) -> None:
    job.write(load_test_set(job.files("test_set")[0], job.settings))
