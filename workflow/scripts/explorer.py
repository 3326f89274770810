from _job import Job, script
from listn.evaluation.tables import against_test_set
from listn.explorer.data import describe_evaluation
from listn.explorer.page import page_data, pictures, render
from listn.model.variants import LISTN_C
from listn.store import slots
from listn.values import presence_by_step


@script
def main(job: Job) -> None:
    data = page_data(
        job.get(slots.LEXICON),
        job.get(slots.SIGNALS),
        job.get(slots.SUBGROUPS),
        presence_by_step(job.each_step(slots.COUNTS)),
        job.get(slots.CENSUS),
        job.get(slots.VOCABULARY),
        job.get(slots.EMBEDDINGS, model=LISTN_C),
        job.declared,
    )
    data |= pictures(job.read("figure1"), job.read("figure2")[0], job.read("table3")[0])
    for labels, table2 in zip(job.read("labels"), job.read("table2"), strict=True):
        data["evaluation"] = describe_evaluation(
            table2, against_test_set(job.get(slots.SCORES), labels)
        )
    job.write(render(data))
