# What the user already knows: terms, standard words, categories and labels.


rule known:
    input:
        made=made(*SOURCES.lexicons),
    output:
        known="results/labels/known.parquet",
    log:
        "results/logs/known.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("labels.wordlists.gather_known"),
        stamps=stamped(*SOURCES.lexicons),
        tokeniser=TOKENISER,
        table_encoding=CONFIG["table_encoding"],
    script:
        "../scripts/job.py"


rule standard:
    input:
        words=rules.vocabulary.output.words,
        made=made(*SOURCES.standard_words),
        background=rules.background.output.background,
    output:
        standard="results/labels/standard.parquet",
    log:
        "results/logs/standard.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("labels.wordlists.mark_standard"),
        stamps=stamped(*SOURCES.standard_words),
        tokeniser=TOKENISER,
        table_encoding=CONFIG["table_encoding"],
    script:
        "../scripts/job.py"


rule categories:
    input:
        made=made(*SOURCES.categories),
        communities=rules.census.output.communities,
    output:
        categories="results/labels/categories.parquet",
    log:
        "results/logs/categories.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("labels.categories.match_categories"),
        stamps=stamped(*SOURCES.categories),
        table_encoding=CONFIG["table_encoding"],
    script:
        "../scripts/job.py"


rule test_set:
    input:
        made=only_if(SOURCES.test_set, made(*SOURCES.test_set), "Set `test_set` first."),
    output:
        labels="results/labels/test_set.parquet",
    log:
        "results/logs/test_set.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("labels.test_set.load_test_set"),
        stamps=stamped(*SOURCES.test_set),
        tokeniser=TOKENISER,
        table_encoding=CONFIG["table_encoding"],
        repeated_rows=CONFIG["evaluation"]["repeated_rows"],
    script:
        "../scripts/job.py"


rule annotations:
    input:
        made=only_if(
            SOURCES.annotations,
            made(*SOURCES.annotations),
            "List the returned sheets in `annotations` first.",
        ),
        known=rules.known.output.known,
    output:
        labels="results/labels/annotations.parquet",
        test_set="results/annotation/test_set.csv",
        agreement="results/annotation/agreement.json",
        disagreements="results/annotation/disagreements.csv",
    log:
        "results/logs/annotations.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("labels.annotations.merge_annotations"),
        stamps=stamped(*SOURCES.annotations),
        expert=CONFIG["annotation"]["expert"],
        tokeniser=TOKENISER,
        table_encoding=CONFIG["table_encoding"],
    script:
        "../scripts/job.py"
