from _job import Job, script
from listn.corpus.phrases import find_phrases
from listn.store import slots


@script
def main(job: Job) -> None:
    steps, background = list(job.each_step(slots.TOKENS).values()), job.get(slots.BACKGROUND)
    job.put(slots.PHRASES, find_phrases(steps, background, job.settings))
