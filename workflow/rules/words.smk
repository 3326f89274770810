# The background, phrases, and the user and word filters.


rule background:
    input:
        made=made(*SOURCES.background, *SOURCES.bots),
    output:
        background="results/corpus/background.parquet",
    log:
        "results/logs/background.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700, 4, most=5000, files=lambda wildcards: SOURCES.background),
        runtime=scaled(10, 0.1, files=lambda wildcards: SOURCES.background),
    params:
        call=call("corpus.background.count_background"),
        stamps=stamped(*SOURCES.background, *SOURCES.bots) if SOURCES.background else [],
        tokeniser=TOKENISER,
        reading=SOURCES.background and settings.reading_settings(CONFIG, filtered=False),
        table_encoding=CONFIG["table_encoding"],
    script:
        "../scripts/job.py"


rule languages:
    input:
        background=rules.background.output.background,
    output:
        rates="results/corpus/languages.parquet",
    log:
        "results/logs/languages.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700),
        runtime=scaled(10),
    params:
        call=call("corpus.steps.write_languages"),
        language=CONFIG["language"],
    script:
        "../scripts/job.py"


rule find_phrases:
    input:
        tokens=each_step(rules.tokenise.output.tokens),
        background=rules.background.output.background,
    output:
        phrases="results/corpus/phrases.parquet",
    log:
        "results/logs/find_phrases.log",
    conda:
        BASE_ENV
    threads: 4
    resources:
        mem_mb=scaled(800, 6),
        runtime=scaled(10, 0.02),
    params:
        call=call("corpus.phrases.find_phrases"),
        min_users=CONFIG["filters"]["min_users"],
    script:
        "../scripts/job.py"


rule add_phrases:
    input:
        tokens=rules.tokenise.output.tokens,
        phrases=rules.find_phrases.output.phrases,
    output:
        phrased=directory("results/phrased/{step}"),
    log:
        "results/logs/add_phrases/{step}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 16),
        runtime=scaled(10),
    params:
        call=call("corpus.phrases.add_phrases"),
    script:
        "../scripts/job.py"


TOKENS = (rules.add_phrases if CONFIG["phrases"] else rules.tokenise).output[0]


rule vocabulary:
    input:
        tokens=each_step(TOKENS),
        background=rules.background.output.background,
        accounts=rules.census.output.accounts,
    output:
        vocabulary="results/vocabulary.parquet",
        words="results/corpus/words.parquet",
        users="results/corpus/users.parquet",
        left_out="results/corpus/left_out.parquet",
        summary="results/corpus/filters.json",
    log:
        "results/logs/vocabulary.log",
    conda:
        BASE_ENV
    threads: 4
    resources:
        mem_mb=scaled(900, 0.2),
        runtime=scaled(10, 0.005),
    params:
        call=call("corpus.vocabulary.build_vocabulary"),
        filters=CONFIG["filters"],
        pseudo_count=CONFIG["pseudo_count"],
        tokeniser=TOKENISER,
    script:
        "../scripts/job.py"
