from _job import Job, script
from listn.scoring.baselines import score_baselines
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary, background = job.get(slots.VOCABULARY), job.get(slots.BACKGROUND)
    counts, categories = job.each_step(slots.COUNTS), job.get(slots.CATEGORIES)
    job.write(score_baselines(vocabulary, background, counts, categories))
