from _job import Job, script
from listn.corpus.content import count_step, step_stream
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary = job.get(slots.VOCABULARY)
    for step in job.own_steps():
        stream = step_stream(tokens := job.step_tokens(step), vocabulary)
        job.put(slots.STREAM, stream, step=step)
        job.put(slots.COUNTS, count_step(tokens, stream, vocabulary), step=step)
