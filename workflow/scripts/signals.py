from _job import Job, script
from listn.lexicon.signals import gather_signals
from listn.model.variants import LISTN_C
from listn.store import slots


@script
def main(job: Job) -> None:
    signals = gather_signals(
        job.get(slots.VOCABULARY),
        job.get(slots.BACKGROUND),
        job.each_step(slots.STREAM),
        job.each_step(slots.COUNTS),
        job.get(slots.EMBEDDINGS, model=LISTN_C),
        job.settings.language,
        job.threads,
    )
    job.put(slots.SIGNALS, signals)
