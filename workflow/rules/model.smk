# The matrices of each step, and their factorisation.


rule content:
    input:
        tokens=TOKENS,
        words=rules.vocabulary.output.words,
        users=rules.vocabulary.output.users,
    output:
        content="results/matrices/{step}/content.parquet",
        communities="results/matrices/{step}/communities.parquet",
        presence="results/matrices/{step}/presence.parquet",
    log:
        "results/logs/content/{step}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(400, 10),
        runtime=scaled(10),
    params:
        call=call("matrices.build.build_content"),
    script:
        "../scripts/job.py"


rule adjacency:
    input:
        tokens=TOKENS,
        users=rules.vocabulary.output.users,
    output:
        matrix="results/matrices/{step}/adjacency.parquet",
    log:
        "results/logs/adjacency/{step}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 10),
        runtime=scaled(10),
    params:
        call=call("matrices.adjacency.build_adjacency"),
        thread_cap=CONFIG["model"]["thread_cap"],
    script:
        "../scripts/job.py"


rule fit:
    input:
        content=each_step(rules.content.output.content),
        adjacency=adjacency_for,
        words=rules.vocabulary.output.words,
        users=rules.vocabulary.output.users,
    output:
        embeddings=directory("results/model/{model}"),
    log:
        "results/logs/fit/{model}.log",
    conda:
        FIT_ENV
    threads: beside_word2vec(8)
    resources:
        **GPU,
        mem_mb=fit_memory,
        runtime=FIT_RUNTIME,
    params:
        call=call("model.fit.fit_model"),
        settings=lambda wildcards: settings.fit_settings(CONFIG, wildcards.model),
    script:
        "../scripts/job.py"


rule trial:
    input:
        content=each_step(rules.content.output.content),
        words=rules.vocabulary.output.words,
        users=rules.vocabulary.output.users,
    output:
        trial="results/tuning/{lambda1}_{lambda2}_{dimensions}.json",
    log:
        "results/logs/trial/{lambda1}_{lambda2}_{dimensions}.log",
    conda:
        FIT_ENV
    resources:
        **GPU,
        mem_mb=scaled(1200, 8),
        runtime=FIT_RUNTIME,
    params:
        call=call("model.fit.validate_setting"),
        settings=trial_settings,
    script:
        "../scripts/job.py"


rule tuning:
    input:
        trials=expand(rules.trial.output.trial, **CONFIG["tuning"]),
    output:
        table=report("results/tuning.csv", category="Model"),
    log:
        "results/logs/tuning.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("model.tuning.tabulate_trials"),
    script:
        "../scripts/job.py"
