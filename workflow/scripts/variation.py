from _job import Job, script
from listn.evaluation.variation import variation
from listn.lexicon.table import choose_terms
from listn.store import slots


@script
def main(job: Job) -> None:
    fit, words = job.fit(), job.get(slots.VOCABULARY).words
    terms = choose_terms(job.get(slots.LEXICON), job.read_any("labels"))
    baselines, clusters = job.get(slots.BASELINE_SCORES), job.read("clusters")
    shuffled = job.read_any("shuffled")
    job.write_parts(variation(fit, words, terms, baselines, clusters, shuffled, job.simulated))
