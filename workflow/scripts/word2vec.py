from pathlib import Path

from _job import Job, script
from listn.scoring.word2vec import train_word2vec
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary, scratch = job.get(slots.VOCABULARY), Path(job.output()).parent
    job.write(train_word2vec(job.tokens(), vocabulary, job.settings.word2vec, scratch))
