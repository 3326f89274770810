from pathlib import Path

from _job import Job, script
from listn.sources.download import download
from listn.store.whole import replacing


@script
def main(job: Job) -> None:
    with replacing(Path(job.output()), job.folder.check) as file:
        download(job.settings.downloads[job.wildcards["name"]], file)
