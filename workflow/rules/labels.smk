# What the user already knows: terms, standard words, categories and labels.


rule known:
    input:
        made=made("lexicons"),
    output:
        paths.KNOWN,
    log:
        "results/logs/known.log",
    priority: checked_early("lexicons")
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only(*WORD_TABLES),
        stamps=stamps("lexicons"),
    script:
        "../scripts/known.py"


rule standard:
    """Before `content`, or the fit would wait for its core."""
    input:
        VOCABULARY,
        BACKGROUND,
        made=made("standard_words"),
    output:
        paths.STANDARD,
    log:
        "results/logs/standard.log",
    priority: checked_early("standard_words") or 2
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only(*WORD_TABLES),
        stamps=stamps("standard_words"),
    script:
        "../scripts/standard.py"


rule categories:
    input:
        POSTS,
        made=made("corpus.categories"),
    output:
        paths.CATEGORIES,
    log:
        "results/logs/categories.log",
    priority: checked_early("corpus.categories")
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only("table_encoding"),
        stamps=stamps("corpus.categories"),
    script:
        "../scripts/categories.py"


rule test_set:
    input:
        only_if(FILES.of("test_set"), [], "Set `test_set` first."),
        made=made("test_set"),
    output:
        paths.TEST_SET,
    log:
        "results/logs/test_set.log",
    priority: checked_early("test_set")
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only(*WORD_TABLES, "evaluation.repeated_rows"),
        stamps=stamps("test_set"),
    script:
        "../scripts/test_set.py"


rule annotations:
    input:
        only_if(FILES.of("annotations"), paths.KNOWN, "List the sheets in `annotations` first."),
        made=made("annotations"),
    output:
        **paths.VERDICTS,
        labels=paths.ANNOTATED,
    log:
        "results/logs/annotations.log",
    priority: checked_early("annotations")
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only(*WORD_TABLES, "annotation.expert"),
        stamps=stamps("annotations"),
    script:
        "../scripts/annotations.py"


rule labels:
    """All that anyone has labelled. Only those in `annotations` reach Table 2."""
    input:
        made=made("labels"),
    output:
        **paths.LABELS,
    log:
        "results/logs/labels.log",
    priority: checked_early("labels")
    localrule: True
    conda:
        BASE_ENV
    params:
        settings=only(*WORD_TABLES, "annotation.expert"),
        stamps=stamps("labels") + stamps("annotations"),
    script:
        "../scripts/labels.py"
