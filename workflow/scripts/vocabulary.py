from _job import Job, script
from listn.corpus.vocabulary import build_vocabulary
from listn.store import slots


@script
def main(job: Job) -> None:
    background, languages = job.get(slots.BACKGROUND), job.get(slots.LANGUAGES)
    accounts = job.get(slots.CENSUS).accounts.collect()
    vocabulary = build_vocabulary(job.tokens(), background, languages, accounts, job.settings)
    job.put(slots.VOCABULARY, vocabulary)
