from _job import Job, script
from listn.scoring.clusters import score_clusters
from listn.store import slots


@script
def main(job: Job) -> None:
    k, seed = int(job.wildcards["k"]), int(job.wildcards["seed"])
    job.write(score_clusters(job.get(slots.EMBEDDINGS), k, seed, job.settings))
