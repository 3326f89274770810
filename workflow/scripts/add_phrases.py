from _job import Job, script
from listn.corpus.phrases import add_phrases
from listn.store import slots


@script
def main(job: Job) -> None:
    job.put(slots.PHRASED, add_phrases(job.get(slots.TOKENS), job.get(slots.PHRASES)))
