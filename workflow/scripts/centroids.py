from _job import Job, script
from listn.scoring.methods import score_model
from listn.store import slots


@script
def main(job: Job) -> None:
    fit, counts = job.get(slots.EMBEDDINGS), job.each_step(slots.COUNTS)
    categories, known = job.get(slots.CATEGORIES), job.get(slots.KNOWN)
    job.write(score_model(fit, counts, categories, known, job.settings.scoring.biases))
