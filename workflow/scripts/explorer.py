from _job import Job, script
from listn.evaluation.tables import against_test_set
from listn.explorer.data import describe_evaluation, describe_figures, page_data
from listn.explorer.page import render
from listn.explorer.terms import TermDescriber
from listn.store import slots


@script
def main(job: Job) -> None:
    explored, report = job.explored(job.get(slots.LEXICON)), job.settings.report
    describer = TermDescriber(explored, report.terms, report.min_members)
    data = page_data(explored, describer, job.declared)
    data |= describe_figures(*map(job.read_any, ("figure1", "figure2", "table3")))
    data["glossary"] = job.get(slots.GLOSSARY).entries.drop("by_step").to_dicts()
    for labels, table2 in zip(job.read("labels"), job.read("table2"), strict=True):
        labelled = against_test_set(job.get(slots.SCORES), labels)
        data["evaluation"] = describe_evaluation(table2, labelled)
    job.write(render(data))
