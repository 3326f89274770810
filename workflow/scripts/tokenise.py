from _job import Job, script
from listn.corpus.steps import StepReader
from listn.store import slots


@script
def main(job: Job) -> None:
    census, posts = job.get(slots.CENSUS), job.posts()
    reader = StepReader(posts, census, job.get(slots.LANGUAGES), job.settings)
    for step, tokens in reader.tokenise(job.own_steps()):
        job.put(slots.TOKENS, tokens, step=step)
