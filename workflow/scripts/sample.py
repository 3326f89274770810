from _job import Job, script
from listn.evaluation.sampling import draw_sample
from listn.scoring.table import gather_scores
from listn.store import slots


@script
def main(job: Job) -> None:
    scores, known = gather_scores(job.read("scores")), job.get(slots.KNOWN)
    job.write(draw_sample(scores, known, job.get(slots.STANDARD), job.settings.annotation))
