from _job import Job, script
from listn.corpus.vocabulary import build_vocabulary
from listn.store import slots


@script
def main(job: Job) -> None:
    background, languages = job.get(slots.BACKGROUND), job.get(slots.LANGUAGES)
    accounts = job.get(slots.CENSUS).accounts.collect()
    steps, settings = job.tokens(), job.settings
    vocabulary = build_vocabulary(steps, background, languages, accounts, settings, job.threads)
    job.put(slots.VOCABULARY, vocabulary)
