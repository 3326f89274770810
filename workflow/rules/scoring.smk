# One score per word, by every method.


rule baselines:
    input:
        words=rules.vocabulary.output.words,
        background=rules.background.output.background,
        communities=each_step(rules.content.output.communities),
        presence=each_step(rules.content.output.presence),
        categories=rules.categories.output.categories,
    output:
        scores="results/scores/baselines.parquet",
    log:
        "results/logs/baselines.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 8),
        runtime=scaled(10),
    params:
        call=call("scoring.baselines.score_baselines"),
    script:
        "../scripts/job.py"


rule word2vec:
    """The longest job, so it starts first."""
    input:
        tokens=each_step(TOKENS),
        words=rules.vocabulary.output.words,
        users=rules.vocabulary.output.users,
    output:
        vectors="results/model/word2vec.parquet",
    log:
        "results/logs/word2vec.log",
    priority: 10
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 0.4),
        runtime=scaled(15, 0.06),
    params:
        call=call("scoring.word2vec.train_word2vec"),
        settings=CONFIG["word2vec"],
    script:
        "../scripts/job.py"


rule expansion:
    input:
        vectors=rules.word2vec.output.vectors,
        known=rules.known.output.known,
    output:
        scores="results/scores/word2vec.parquet",
    log:
        "results/logs/expansion.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("scoring.expansion.score_expansion"),
    script:
        "../scripts/job.py"


rule centroids:
    input:
        embeddings=rules.fit.output.embeddings,
        presence=each_step(rules.content.output.presence),
        categories=rules.categories.output.categories,
        known=rules.known.output.known,
    output:
        scores="results/scores/{model}/centroids.parquet",
    log:
        "results/logs/centroids/{model}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 1),
        runtime=scaled(10),
    params:
        call=call("scoring.methods.score_model"),
        biases=CONFIG["scoring"]["biases"],
    script:
        "../scripts/job.py"


rule kmeans:
    input:
        embeddings=rules.fit.output.embeddings,
    output:
        scores="results/scores/{model}/cluster-{k}-{seed}.parquet",
    log:
        "results/logs/kmeans/{model}-{k}-{seed}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(400, 0.6),
        runtime=scaled(3, 0.01),
    params:
        call=call("scoring.clusters.score_clusters"),
        unit=CONFIG["clusters"]["unit_length"],
        biases=CONFIG["scoring"]["biases"],
    script:
        "../scripts/job.py"


rule subgroups:
    input:
        embeddings=expand(rules.fit.output.embeddings, model="listn-c"),
        content=each_step(rules.content.output.content),
        presence=each_step(rules.content.output.presence),
    output:
        subgroups=directory("results/subgroups"),
    log:
        "results/logs/subgroups.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(600, 1),
        runtime=scaled(10),
    params:
        call=call("scoring.subgroups.find_subgroups"),
        wanted=CONFIG["subgroups"],
        min_members=CONFIG["report"]["min_members"],
        biases=CONFIG["scoring"]["biases"],
    script:
        "../scripts/job.py"


rule signals:
    input:
        words=rules.vocabulary.output.words,
        users=rules.vocabulary.output.users,
        tokens=each_step(TOKENS),
        embeddings=expand(rules.fit.output.embeddings, model="listn-c"),
        content=each_step(rules.content.output.content),
        presence=each_step(rules.content.output.presence),
    output:
        signals="results/scores/signals.parquet",
    log:
        "results/logs/signals.log",
    conda:
        BASE_ENV
    threads: beside_word2vec(4)
    resources:
        mem_mb=scaled(900, 1.2),
        runtime=scaled(10),
    params:
        call=call("scoring.signals.gather_signals"),
    script:
        "../scripts/job.py"


rule recommended:
    input:
        signals=rules.signals.output.signals,
        known=rules.known.output.known,
        annotated=rules.annotations.output.labels if SOURCES.annotations else [],
    output:
        scores="results/scores/recommended.parquet",
    log:
        "results/logs/recommended.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700, 10),
        runtime=scaled(10),
    params:
        call=call("scoring.recommended.score_recommended"),
    script:
        "../scripts/job.py"


rule scores:
    input:
        parts=score_parts,
    output:
        scores="results/scores.parquet",
        by_seed="results/scores/by_seed.parquet",
    log:
        "results/logs/scores.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("scoring.table.combine_scores"),
    script:
        "../scripts/job.py"
