# What is published: the glossary, a methods paragraph, and the explorer.


rule glossary:
    input:
        LEXICON,
        paths.LABELS.values(),
        paths.KNOWN,
        VOCABULARY,
        paths.CENSUS.values(),
        MATRICES,
        each_batch(TOKENS),
    output:
        **paths.GLOSSARY,
    log:
        "results/logs/glossary.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(600, 0.5),
        runtime=scaled(10),
    params:
        settings=only("glossary", "phrases", "report.min_members"),
    script:
        "../scripts/glossary.py"


rule methods:
    input:
        paths.CENSUS.values(),
        VOCABULARY,
        paths.TRENDS,
        FIT,
        LEXICON,
        paths.LABELS.values(),
        paths.GLOSSARY.values(),
    output:
        report(paths.METHODS, category="Lexicon"),
    log:
        "results/logs/methods.log",
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only("corpus.step", "corpus.anonymous", "language", "phrases"),
    script:
        "../scripts/methods.py"


rule explorer:
    input:
        LEXICON,
        paths.SIGNALS,
        paths.SUBGROUPS,
        paths.SPEAKERS,
        paths.TRENDS,
        paths.GLOSSARY.values(),
        FIT,
        MATRICES,
        VOCABULARY,
        paths.CENSUS.values(),
        SCORES if LABELS else [],
        figure1=[] if IS_EXCESS else paths.VARIATION["figure"],
        figure2=paths.SPECIALISATION["figure"],
        table3=paths.SPECIALISATION["table"],
        table2=[paths.TABLE2] * bool(LABELS),
        labels=LABELS,
    output:
        report(paths.EXPLORER, category="Lexicon"),
    log:
        "results/logs/explorer.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 0.5),
        runtime=scaled(10),
    params:
        settings=SETTINGS.shareable(),
    script:
        "../scripts/explorer.py"
