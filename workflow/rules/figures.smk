# Section 8 of the paper.


rule confirmed:
    input:
        LEXICON,
        labels=LABELS,
    output:
        paths.TERMS,
    log:
        "results/logs/confirmed.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/confirmed.py"


rule by_step:
    input:
        FIT,
        COUNTS,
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
        paths.TERMS,
        by_step=only_if(
            HAS_CATEGORIES,
            paths.BY_STEP,
            "This target compares categories. Set `corpus.categories` to a table of them.",
        ),
    output:
        **reported(paths.SPECIALISATION),
    log:
        "results/logs/specialisation.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/specialisation.py"


rule variation:
    input:
        FIT,
        VOCABULARY,
        paths.TERMS,
        paths.BASELINE_SCORES,
        clusters=expand(paths.CLUSTER_SCORES, model=LISTN_C, k=5, seed=SETTINGS.clusters.seeds),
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
