from _job import Job, script
from listn.model.drift import drift, shuffled_content
from listn.model.fit import fit_model
from listn.store import slots


@script
def main(job: Job) -> None:
    vocabulary = job.get(slots.VOCABULARY)
    content = shuffled_content(job.stream(), vocabulary)
    fit = fit_model(content, {}, vocabulary, job.settings.model, job.threads)
    job.write(drift(fit))
