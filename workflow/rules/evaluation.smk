# Preliminary scoring, annotation, and the final evaluation.


KNOWN = only_if(
    SOURCES.lexicons,
    rules.known.output.known,
    "This target needs known terms. List a file of them in `lexicons`.",
)


rule table1:
    input:
        known=KNOWN,
        vocabulary=rules.vocabulary.output.vocabulary,
    output:
        table=report("results/table1.csv", category="Tables"),
    log:
        "results/logs/table1.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("evaluation.tables.write_table1"),
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule table5:
    input:
        known=KNOWN,
        by_seed=rules.scores.output.by_seed,
    output:
        table=report("results/table5.csv", category="Tables"),
    log:
        "results/logs/table5.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("evaluation.tables.write_table5"),
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule sample:
    input:
        known=KNOWN,
        by_seed=rules.scores.output.by_seed,
        standard=rules.standard.output.standard,
        preliminary=rules.table5.output.table,
    output:
        sample="results/labels/sample.parquet",
    log:
        "results/logs/sample.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("evaluation.sampling.draw_sample"),
        top=CONFIG["annotation"]["top"],
    script:
        "../scripts/job.py"


rule blank_sheet:
    input:
        sample=rules.sample.output.sample,
        tokens=each_step(TOKENS),
        posts=POSTS,
        standard=rules.standard.output.standard,
        account=rules.census.output.account,
        accounts=rules.census.output.accounts,
        left_out=rules.vocabulary.output.left_out,
        made=made(*SOURCES.test_set),
    output:
        sheet="results/labels/blank.xlsx",
    log:
        "results/logs/blank_sheet.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(1000),
        runtime=scaled(10),
    params:
        call=call("evaluation.sheet.write_sheet"),
        stamps=stamped(*SOURCES.returned, *SOURCES.test_set),
        expert=CONFIG["annotation"]["expert"],
        tokeniser=TOKENISER,
        table_encoding=CONFIG["table_encoding"],
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


# People work in the sheets that this hands out, so they are not its outputs. They can still be
# asked for, since Snakemake takes a target for a rule's name before it takes it for a file.
for name in SHEET_NAMES:

    rule:
        name:
            name
        input:
            blank=rules.blank_sheet.output.sheet,
        log:
            "results/logs/sheet.log",
        localrule: True
        conda:
            BASE_ENV
        params:
            call=call("launch.sheets.hand_out"),
        script:
            "../scripts/job.py"


if SOURCES.simulated:

    rule simulated_labels:
        input:
            sample=rules.sample.output.sample,
            truth=rules.simulate.output.truth,
            known=rules.known.output.known,
        output:
            labels=SIMULATION / "labels.parquet",
        log:
            "results/logs/simulated_labels.log",
        localrule: True
        conda:
            BASE_ENV
        resources:
            mem_mb=scaled(500),
            runtime=scaled(10),
        params:
            call=call("evaluation.sampling.label_from_truth"),
        script:
            "../scripts/job.py"


if SOURCES.test_set:
    LABELS = [rules.test_set.output.labels]
elif SOURCES.annotations:
    LABELS = [rules.annotations.output.labels]
else:
    LABELS = [rules.simulated_labels.output.labels] if SOURCES.simulated else []
NEEDED_LABELS = only_if(
    LABELS,
    LABELS,
    "This target needs labelled words. Set `test_set` to a table of word,label, or build results/annotation/sheet.xlsx, fill it in, and list it in `annotations`.",
)


rule table2:
    input:
        labels=NEEDED_LABELS,
        by_seed=rules.scores.output.by_seed,
        known=rules.known.output.known,
        standard=rules.standard.output.standard,
    output:
        table=report("results/table2.csv", category="Tables"),
    log:
        "results/logs/table2.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("evaluation.tables.write_table2"),
        resamples=CONFIG["evaluation"]["resamples"],
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule significance:
    input:
        labels=NEEDED_LABELS,
        by_seed=rules.scores.output.by_seed,
    output:
        table=report("results/significance.csv", category="Tables"),
    log:
        "results/logs/significance.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("evaluation.tables.write_significance"),
        permutations=CONFIG["evaluation"]["permutations"],
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"
