from _job import Job, script
from listn.scoring.clusters import score_clusters
from listn.store import slots


@script
def main(job: Job) -> None:
    ks, seeds = (list(map(int, job.wildcards[name].split("_"))) for name in ("ks", "seeds"))
    job.write(score_clusters(job.get(slots.EMBEDDINGS), ks, seeds, job.settings))
