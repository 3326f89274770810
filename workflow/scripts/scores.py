from _job import Job, script
from listn.scoring.table import combine_scores
from listn.store import slots


@script
def main(job: Job) -> None:
    job.put(slots.SCORES, combine_scores(job.read("parts")))
