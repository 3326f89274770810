# Section 8 of the paper.


rule by_step:
    input:
        FIT,
        MATRICES,
        paths.CATEGORIES,
    output:
        paths.BY_STEP,
    log:
        "results/logs/by_step.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 1),
        runtime=scaled(10),
    params:
        settings=only("scoring", "report.min_members"),
    script:
        "../scripts/by_step.py"


rule specialisation:
    input:
        MATRICES,
        FIT,
        paths.CATEGORIES,
        paths.CENSUS.values(),
        LEXICON,
        labels=LABELS,
    output:
        **reported(paths.SPECIALISATION),
    log:
        "results/logs/specialisation.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 1),
        runtime=scaled(10),
    params:
        settings=only("analysis.categories", "scoring", "report.min_members"),
    script:
        "../scripts/specialisation.py"


rule shuffled:
    input:
        MATRICES,
        VOCABULARY,
    output:
        paths.SHUFFLED_VARIATION,
    log:
        "results/logs/shuffled.log",
    conda:
        FIT_ENV
    threads: beside_word2vec(8)
    resources:
        **GPU,
        mem_mb=scaled(1200, 14),
        runtime=FIT_RUNTIME,
    params:
        settings=model_settings,
    script:
        "../scripts/shuffled.py"


rule variation:
    input:
        FIT,
        VOCABULARY,
        LEXICON,
        paths.BASELINE_SCORES,
        labels=LABELS,
        shuffled=[paths.SHUFFLED_VARIATION] * IS_EXCESS,
        clusters=cluster_5,
    output:
        **reported(paths.VARIATION),
    log:
        "results/logs/variation.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(600, 0.5),
        runtime=scaled(10),
    script:
        "../scripts/variation.py"
