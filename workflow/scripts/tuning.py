from _job import Job, script
from listn.evaluation.tables import tuning_table


@script
def main(job: Job) -> None:
    job.write(tuning_table(job.read("trials")))
