from _job import Job, script
from listn.lexicon.credits import credits
from listn.lexicon.table import build_lexicon, subgroup_table
from listn.store import slots


@script
def main(job: Job) -> None:
    lexicon = build_lexicon(
        job.get(slots.RANKING),
        job.get(slots.SIGNALS),
        job.get(slots.VOCABULARY),
        job.get(slots.STANDARD),
        job.get(slots.KNOWN),
        job.get(slots.SPEAKERS).table,
        job.get(slots.TRENDS).table,
        job.get(slots.LABELS),
    )
    job.put(slots.SUBGROUP_TABLE, subgroup_table(lexicon, job.get(slots.SUBGROUPS)))
    job.put(slots.CREDITS, credits(not job.files("background")))
    job.put(slots.LEXICON, lexicon)
