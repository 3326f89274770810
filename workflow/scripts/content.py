from _job import Job, script
from listn.corpus.content import count_step
from listn.store import slots


@script
def main(job: Job) -> None:
    step = job.step_tokens(job.wildcards["step"])
    job.put(slots.COUNTS, count_step(step, job.get(slots.VOCABULARY)))
