# The ranking, and the evidence beside it.


rule signals:
    input:
        VOCABULARY,
        BACKGROUND,
        MATRICES,
        FIT,
    output:
        paths.SIGNALS,
    log:
        "results/logs/signals.log",
    priority: 4
    conda:
        BASE_ENV
    threads: signals_threads
    resources:
        mem_mb=scaled(1500, 1.2),
        runtime=scaled(10),
    params:
        settings=only("language"),
    script:
        "../scripts/signals.py"


rule recommended:
    input:
        paths.SIGNALS,
        paths.KNOWN,
        annotated=[paths.ANNOTATED] * bool(FILES.of("annotations")),
    output:
        paths.RANKING,
    log:
        "results/logs/recommended.log",
    priority: 1
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700, 10),
        runtime=scaled(10),
    script:
        "../scripts/recommended.py"


rule subgroups:
    input:
        FIT,
        MATRICES,
        VOCABULARY,
    output:
        directory(paths.SUBGROUPS),
        directory(paths.SPEAKERS),
    log:
        "results/logs/subgroups.log",
    priority: 3
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700, 1),
        runtime=scaled(10),
    params:
        settings=only("subgroups", "report.min_members", "scoring"),
    script:
        "../scripts/subgroups.py"


rule trends:
    input:
        MATRICES,
        VOCABULARY,
    output:
        directory(paths.TRENDS),
    log:
        "results/logs/trends.log",
    priority: 2
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(700, 3),
        runtime=scaled(10),
    params:
        settings=only("report.min_members"),
    script:
        "../scripts/trends.py"


rule lexicon:
    input:
        paths.RANKING,
        paths.SIGNALS,
        VOCABULARY,
        paths.STANDARD,
        paths.KNOWN,
        paths.CATEGORIES,
        paths.SUBGROUPS,
        paths.SPEAKERS,
        paths.TRENDS,
        paths.LABELS.values(),
    output:
        LEXICON,
        paths.SUBGROUP_TABLE,
        report(paths.CREDITS, category="Lexicon"),
        report(paths.LEXICON["emerging"], category="Lexicon"),
        report(paths.LEXICON["shared"], category="Lexicon"),
    log:
        "results/logs/lexicon.log",
    localrule: True
    conda:
        BASE_ENV
    script:
        "../scripts/lexicon.py"
