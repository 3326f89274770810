# The background, phrases, and the user and word filters.


rule background:
    input:
        made=made("background", "corpus.bots"),
    output:
        BACKGROUND,
        paths.LANGUAGES,
    log:
        "results/logs/background.log",
    priority: 1
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700, 4, most=5000, files=lambda wildcards: FILES.of("background")),
        runtime=scaled(10, 0.1, files=lambda wildcards: FILES.of("background")),
    params:
        settings=only(*WORD_TABLES, "text.other_languages", *READING),
        stamps=stamps("background", "corpus.bots"),
    script:
        "../scripts/background.py"


rule find_phrases:
    input:
        each_batch(paths.TOKENS),
        BACKGROUND,
    output:
        paths.PHRASES,
    log:
        "results/logs/find_phrases.log",
    conda:
        BASE_ENV
    threads: 4
    resources:
        mem_mb=scaled(800, 6),
        runtime=scaled(10, 0.02),
    params:
        settings=only("filters.min_steps", "filters.min_users", "report.min_members"),
    script:
        "../scripts/find_phrases.py"


rule add_phrases:
    input:
        of_batch(paths.TOKENS),
        paths.PHRASES,
    output:
        directory(of_batch(paths.PHRASED)),
    log:
        "results/logs/add_phrases/{batch}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 16),
        runtime=scaled(10),
    script:
        "../scripts/add_phrases.py"


rule vocabulary:
    input:
        each_batch(TOKENS),
        BACKGROUND,
        paths.LANGUAGES,
        CENSUS,
    output:
        **paths.VOCABULARY,
    log:
        "results/logs/vocabulary.log",
    priority: 1
    conda:
        BASE_ENV
    threads: vocabulary_threads
    resources:
        mem_mb=scaled(900, 0.2),
        runtime=scaled(10, 0.005),
    params:
        settings=only(*TOKENISING, "phrases", "filters", "pseudo_count", "report.min_members"),
    script:
        "../scripts/vocabulary.py"
