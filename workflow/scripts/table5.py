from _job import Job, script
from listn.evaluation.tables import against_known, table5
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write(table5(against_known(job.get(slots.SCORES), job.get(slots.KNOWN))))
