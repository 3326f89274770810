from _job import Job, script
from listn.store import slots
from listn.usage.trends import find_trends


@script
def main(job: Job) -> None:
    words = job.get(slots.VOCABULARY).words.height
    job.put(slots.TRENDS, find_trends(job.stream(), words, job.settings.report.min_members))
