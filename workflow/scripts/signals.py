from _job import Job, script
from listn.lexicon.signals import gather_signals
from listn.model.variants import LISTN_C
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary, counts = job.get(slots.VOCABULARY), job.each_step(slots.COUNTS)
    fit = job.get(slots.EMBEDDINGS, model=LISTN_C)
    job.put(slots.SIGNALS, gather_signals(vocabulary, job.tokens(), counts, fit, job.threads))
