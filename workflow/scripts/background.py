from _job import Job, script
from listn.corpus.background import count_background
from listn.corpus.languages import language_rates
from listn.store import slots


@script
def main(job: Job) -> None:
    files, bots = job.files("background"), job.files("corpus.bots")[0]
    with job.folder.spool() as hold:
        background = count_background(files, bots, job.settings, hold)
    job.put(slots.BACKGROUND, background)
    job.put(slots.LANGUAGES, language_rates(background, job.settings))
