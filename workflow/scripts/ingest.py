from _job import Job, script
from listn.sources.posts import PostReader
from listn.store import paths, slots


@script
def main(job: Job) -> None:
    reader = PostReader(job.post_files(), job.settings.corpus, job.files("corpus.bots")[0])
    job.folder.write_posts(paths.POSTS.format(**job.wildcards), reader)
    job.put(slots.TALLY, reader.tally())
