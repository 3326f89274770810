from _job import Job, script
from listn.evaluation.sheet import blank_sheet, labelled_words
from listn.store import slots
from listn.text.tokeniser import Tokeniser


@script
def main(job: Job) -> None:
    done = labelled_words(job.files("labels"), job.files("test_set"), job.settings)
    words = [word for word in job.get(slots.SAMPLE)["word"] if word not in done]
    sheet = blank_sheet(
        words,
        job.tokens(),
        job.posts(),
        job.get(slots.CENSUS),
        job.get(slots.VOCABULARY),
        job.get(slots.STANDARD),
        Tokeniser.of(job.settings),
    )
    job.write(sheet)
