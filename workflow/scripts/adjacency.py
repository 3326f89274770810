from _job import Job, script
from listn.corpus.adjacency import link_users
from listn.store import slots


@script
def main(job: Job) -> None:
    step, cap = job.wildcards["step"], job.settings.model.thread_cap
    job.put(
        slots.ADJACENCY, link_users(step, job.step_tokens(step), job.get(slots.VOCABULARY), cap)
    )
