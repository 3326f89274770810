from _job import Job, script
from listn.scoring.bootstrap import score_word2vec
from listn.scoring.table import combine_scores
from listn.store import slots


@script
def main(job: Job) -> None:
    expansions = [score_word2vec(one, job.get(slots.KNOWN)) for one in job.read("word2vec")]
    job.put(slots.SCORES, combine_scores(job.read("parts") + expansions))
