# Preliminary scoring, annotation, and the final evaluation.


rule table1:
    input:
        KNOWN,
        VOCABULARY,
    output:
        report(paths.TABLE1, category="Tables"),
    log:
        "results/logs/table1.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/table1.py"


rule table5:
    input:
        KNOWN,
        SCORES,
    output:
        report(paths.TABLE5, category="Tables"),
    log:
        "results/logs/table5.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/table5.py"


rule sample:
    input:
        paths.KNOWN,
        paths.STANDARD,
        [paths.TABLE5] * bool(FILES.of("lexicons")),
        scores=paths.SCORES["by_seed"] if FILES.of("lexicons") else stand_ins,
    output:
        paths.SAMPLE,
    log:
        "results/logs/sample.log",
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only("annotation.top", "annotation.sample"),
    script:
        "../scripts/sample.py"


rule blank_sheet:
    input:
        paths.SAMPLE,
        each_batch(TOKENS),
        POSTS,
        paths.CENSUS.values(),
        VOCABULARY,
        paths.STANDARD,
        made=made("labels", "test_set"),
    output:
        paths.BLANK_SHEET,
    log:
        "results/logs/blank_sheet.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(1500),
        runtime=scaled(10),
    params:
        settings=only(*WORD_TABLES, "phrases", "annotation.expert"),
        stamps=stamps("labels", "test_set"),
    script:
        "../scripts/blank_sheet.py"


# People work in the sheets that this hands out, so they are not its outputs. They can still be
# asked for, since Snakemake takes a target for a rule's name before it takes it for a file.
for name in SHEET_NAMES:

    rule:
        name:
            name
        input:
            paths.BLANK_SHEET,
        log:
            "results/logs/sheet.log",
        localrule: True
        conda:
            BASE_ENV
        script:
            "../scripts/sheet.py"


if FILES.simulated:

    rule simulated_labels:
        input:
            paths.SAMPLE,
            paths.KNOWN,
            truth=paths.SIMULATION["truth"],
        output:
            paths.SIMULATED_LABELS,
        log:
            "results/logs/simulated_labels.log",
        localrule: True
        conda:
            BASE_ENV
        script:
            "../scripts/simulated_labels.py"


rule table2:
    input:
        SCORES,
        paths.KNOWN,
        paths.STANDARD,
        labels=NEEDED_LABELS,
    output:
        report(paths.TABLE2, category="Tables"),
    log:
        "results/logs/table2.log",
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only("evaluation.resamples"),
    script:
        "../scripts/table2.py"


rule significance:
    input:
        SCORES,
        labels=NEEDED_LABELS,
    output:
        report(paths.SIGNIFICANCE, category="Tables"),
    log:
        "results/logs/significance.log",
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only("evaluation.permutations"),
    script:
        "../scripts/significance.py"
