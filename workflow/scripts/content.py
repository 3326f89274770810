from _job import Job, script
from listn.corpus.content import count_step, step_stream
from listn.store import slots


@script
def main(job: Job) -> None:
    step, vocabulary = job.step_tokens(job.wildcards["step"]), job.get(slots.VOCABULARY)
    stream = step_stream(step, vocabulary)
    job.put(slots.STREAM, stream)
    job.put(slots.COUNTS, count_step(step, stream, vocabulary))
