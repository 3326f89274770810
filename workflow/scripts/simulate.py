from _job import Job, script
from listn.simulation.posts import simulate
from listn.store import paths


@script
def main(job: Job) -> None:
    community = simulate(job.settings.simulation, job.settings.language)
    job.folder.write_posts(paths.SIMULATION["posts"], community.posts)
    for part in ("known", "categories", "truth"):
        job.folder.write(paths.SIMULATION[part], getattr(community, part))
