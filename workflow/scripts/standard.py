from _job import Job, script
from listn.labels.wordlists import mark_standard
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary, background = job.get(slots.VOCABULARY), job.get(slots.BACKGROUND)
    standard = mark_standard(vocabulary, job.files("standard_words"), background, job.settings)
    job.put(slots.STANDARD, standard)
