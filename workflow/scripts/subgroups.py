from _job import Job, script
from listn.store import slots
from listn.usage.distinctive import find_speakers
from listn.usage.subgroups import find_subgroups


@script
def main(job: Job) -> None:
    counts = job.each_step(slots.COUNTS)
    vocabulary, fit = job.get(slots.VOCABULARY), job.fit()
    subgroups = find_subgroups(job.each_step(slots.STREAM), counts, vocabulary, fit, job.settings)
    job.put(slots.SUBGROUPS, subgroups)
    words, least = vocabulary.words.height, job.settings.report.min_members
    job.put(slots.SPEAKERS, find_speakers(job.stream(), subgroups.members, words, least))
