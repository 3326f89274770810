from _job import Job, script
from listn.glossary.entries import build_glossary
from listn.store import slots


@script
def main(job: Job) -> None:
    glossary = build_glossary(
        job.get(slots.LEXICON),
        job.get(slots.LABELS),
        job.get(slots.KNOWN),
        job.get(slots.VOCABULARY),
        job.get(slots.CENSUS),
        job.presence(),
        job.searchable,
        job.settings,
    )
    job.put(slots.GLOSSARY, glossary)
