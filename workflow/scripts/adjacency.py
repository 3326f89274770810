from _job import Job, script
from listn.corpus.adjacency import link_users
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary, cap = job.get(slots.VOCABULARY), job.settings.model.thread_cap
    for step in job.own_steps():
        links = link_users(step, job.step_tokens(step), vocabulary, cap)
        job.put(slots.ADJACENCY, links, step=step)
