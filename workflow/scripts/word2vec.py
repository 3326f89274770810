from _job import Job, script
from listn.scoring.word2vec import train_word2vec
from listn.store import slots


@script
def main(job: Job) -> None:
    streams, vocabulary = list(job.each_step(slots.STREAM).values()), job.get(slots.VOCABULARY)
    with job.folder.scratch("word2vec") as scratch:
        job.write(train_word2vec(streams, vocabulary, job.settings.word2vec, scratch))
