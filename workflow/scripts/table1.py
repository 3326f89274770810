from _job import Job, script
from listn.evaluation.tables import table1
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write(table1(job.get(slots.KNOWN), job.get(slots.VOCABULARY).words["word"]))
