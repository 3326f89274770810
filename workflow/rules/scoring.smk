# One score per word, by every method.


rule baselines:
    input:
        VOCABULARY,
        BACKGROUND,
        MATRICES,
        paths.CATEGORIES,
    output:
        paths.BASELINE_SCORES,
    log:
        "results/logs/baselines.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(600, 0.6),
        runtime=scaled(10),
    script:
        "../scripts/baselines.py"


rule word2vec:
    """The longest job, so it starts first."""
    input:
        MATRICES,
        VOCABULARY,
    output:
        paths.WORD2VEC,
    log:
        "results/logs/word2vec.log",
    priority: 10
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 0.4),
        runtime=scaled(15, 0.06),
    params:
        settings=only("word2vec"),
    script:
        "../scripts/word2vec.py"


rule centroids:
    input:
        paths.EMBEDDINGS,
        MATRICES,
        paths.CATEGORIES,
        paths.KNOWN,
    output:
        paths.MODEL_SCORES,
    log:
        "results/logs/centroids/{model}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 0.5),
        runtime=scaled(10),
    params:
        settings=only("scoring"),
    script:
        "../scripts/centroids.py"


rule kmeans:
    input:
        paths.EMBEDDINGS,
    output:
        paths.CLUSTER_SCORES,
    log:
        "results/logs/kmeans/{model}-{ks}-{seeds}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(400, 0.6),
        runtime=scaled(3, 0.01),
    params:
        settings=only("clusters.unit_length", "scoring"),
    script:
        "../scripts/kmeans.py"


rule scores:
    input:
        paths.KNOWN,
        parts=score_parts,
        word2vec=[paths.WORD2VEC] * bool(FILES.of("lexicons")),
    output:
        **paths.SCORES,
    log:
        "results/logs/scores.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/scores.py"
