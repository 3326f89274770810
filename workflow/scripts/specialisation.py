from _job import Job, script
from listn.evaluation.specialisation import specialisation
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write_parts(specialisation(job.read("by_step")[0], job.get(slots.TERMS), job.simulated))
