from _job import Job, script
from listn.corpus.phrases import add_phrases
from listn.store import slots


@script
def main(job: Job) -> None:
    phrases = job.get(slots.PHRASES)
    for step in job.own_steps():
        job.put(slots.PHRASED, add_phrases(job.get(slots.TOKENS, step=step), phrases), step=step)
