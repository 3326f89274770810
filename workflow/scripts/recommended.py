from _job import Job, script
from listn.lexicon.ranking import rank_words
from listn.store import slots


@script
def main(job: Job) -> None:
    annotated = job.read_any("annotated")
    job.put(slots.RANKING, rank_words(job.get(slots.SIGNALS), job.get(slots.KNOWN), annotated))
