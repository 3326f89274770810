from _job import Job, script
from listn.corpus.census import take_census
from listn.store import slots


@script
def main(job: Job) -> None:
    tallies = job.each_source(slots.TALLY)
    job.put(slots.CENSUS, take_census(job.posts(), tallies, job.settings, job.simulated))
