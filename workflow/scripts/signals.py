from _job import Job, script
from listn.lexicon.signals import gather_signals
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary, background = job.get(slots.VOCABULARY), job.get(slots.BACKGROUND)
    streams, counts = job.each_step(slots.STREAM), job.each_step(slots.COUNTS)
    fit, language = job.fit(), job.settings.language
    signals = gather_signals(vocabulary, background, streams, counts, fit, language, job.threads)
    job.put(slots.SIGNALS, signals)
