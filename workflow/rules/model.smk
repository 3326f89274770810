# The matrices of each step, and their factorisation.


rule content:
    input:
        of_batch(TOKENS),
        VOCABULARY,
    output:
        directory(of_batch(paths.MATRICES)),
    log:
        "results/logs/content/{batch}.log",
    priority: 1
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(400, 10),
        runtime=scaled(10),
    params:
        settings=only("phrases"),
    script:
        "../scripts/content.py"


rule adjacency:
    """Before any fit, or the longer of the two would start last."""
    input:
        of_batch(TOKENS),
        VOCABULARY,
    output:
        directory(of_batch(paths.LINKS)),
    log:
        "results/logs/adjacency/{batch}.log",
    priority: 6
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 10),
        runtime=scaled(10),
    params:
        settings=only("phrases", "model.thread_cap"),
    script:
        "../scripts/adjacency.py"


rule fit:
    input:
        MATRICES,
        adjacency_for,
        VOCABULARY,
    output:
        directory(paths.EMBEDDINGS),
    log:
        "results/logs/fit/{model}.log",
    priority: 5
    conda:
        FIT_ENV
    threads: beside_word2vec(8)
    resources:
        **GPU,
        mem_mb=fit_memory,
        runtime=FIT_RUNTIME,
    params:
        settings=model_settings,
    script:
        "../scripts/fit.py"


rule trial:
    input:
        MATRICES,
        VOCABULARY,
    output:
        paths.TRIAL,
    log:
        "results/logs/trial/{lambda1}_{lambda2}_{dimensions}.log",
    conda:
        FIT_ENV
    resources:
        **GPU,
        mem_mb=scaled(1200, 8),
        runtime=FIT_RUNTIME,
    params:
        settings=model_settings,
    script:
        "../scripts/trial.py"


rule tuning:
    input:
        trials=expand(paths.TRIAL, **SETTINGS.tuning.model_dump()),
    output:
        report(paths.TUNING, category="Model"),
    log:
        "results/logs/tuning.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/tuning.py"
