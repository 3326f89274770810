from _job import Job, script
from listn.scoring.bootstrap import score_word2vec
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write(score_word2vec(job.get(slots.WORD2VEC), job.get(slots.KNOWN)))
