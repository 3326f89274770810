from _job import Job, script
from listn.evaluation.methods_text import describe_methods
from listn.store import slots


@script
def main(job: Job) -> None:
    text = describe_methods(
        job.get(slots.CENSUS),
        job.get(slots.VOCABULARY),
        job.get(slots.TRENDS),
        job.fit(),
        job.get(slots.LEXICON),
        job.get(slots.LABELS),
        job.get(slots.GLOSSARY),
        job.settings,
        not job.files("background"),
        job.snakemake_version,
    )
    job.write(text)
