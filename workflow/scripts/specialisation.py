from _job import Job, script
from listn.evaluation.specialisation import specialisation
from listn.lexicon.table import choose_terms
from listn.store import slots


@script
def main(job: Job) -> None:
    result = specialisation(
        job.stream(),
        job.each_step(slots.COUNTS),
        job.fit(),
        job.get(slots.CATEGORIES),
        job.get(slots.CENSUS),
        choose_terms(job.get(slots.LEXICON), job.read_any("labels"))["word"],
        job.settings,
    )
    job.write_parts(result)
