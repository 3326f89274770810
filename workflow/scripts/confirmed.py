from _job import Job, script
from listn.lexicon.table import choose_terms
from listn.store import slots


@script
def main(job: Job) -> None:
    job.write(choose_terms(job.get(slots.LEXICON), next(iter(job.read("labels")), None)))
