from _job import Job, script
from listn.labels.categories import match_categories
from listn.store import slots


@script
def main(job: Job) -> None:
    tables = job.files("corpus.categories")
    job.put(slots.CATEGORIES, match_categories(tables, job.posts(), job.settings.table_encoding))
