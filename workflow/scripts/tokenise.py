from _job import Job, script
from listn.corpus.steps import tokenise_step
from listn.store import slots


@script
def main(job: Job) -> None:
    census, step, rates = job.get(slots.CENSUS), job.wildcards["step"], job.get(slots.LANGUAGES)
    job.put(slots.TOKENS, tokenise_step(job.posts(), census, step, rates, job.settings))
