# The lexicon, section 8 of the paper, and the explorer.


rule lexicon:
    input:
        scores=rules.recommended.output.scores,
        signals=rules.signals.output.signals,
        words=rules.vocabulary.output.words,
        standard=rules.standard.output.standard,
        known=rules.known.output.known,
        subgroups=rules.subgroups.output.subgroups,
    output:
        lexicon=report("results/lexicon.csv", category="Lexicon"),
        emerging=report("results/emerging.csv", category="Lexicon"),
        evidence="results/analysis/evidence.parquet",
    log:
        "results/logs/lexicon.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("analysis.lexicon.write_lexicon"),
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule confirmed:
    input:
        evidence=rules.lexicon.output.evidence,
        labels=LABELS,
    output:
        terms="results/analysis/terms.parquet",
    log:
        "results/logs/confirmed.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("analysis.lexicon.choose_terms"),
    script:
        "../scripts/job.py"


rule by_step:
    input:
        embeddings=expand(rules.fit.output.embeddings, model="listn-c"),
        presence=each_step(rules.content.output.presence),
        categories=rules.categories.output.categories,
    output:
        table="results/lexicon_by_step.parquet",
    log:
        "results/logs/by_step.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500, 2),
        runtime=scaled(10),
    params:
        call=call("analysis.relevance.write_by_step"),
        biases=CONFIG["scoring"]["biases"],
        min_members=CONFIG["report"]["min_members"],
    script:
        "../scripts/job.py"


rule specialisation:
    input:
        by_step=only_if(
            SOURCES.categories,
            rules.by_step.output.table,
            "This target compares categories. Set `corpus.categories` to a table of them.",
        ),
        terms=rules.confirmed.output.terms,
    output:
        table=report("results/table3.csv", category="Tables"),
        correlations="results/figure2.csv",
        figure=report("results/figure2.png", category="Figures"),
        scores="results/lexicon_by_category.csv",
    log:
        "results/logs/specialisation.log",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("analysis.specialisation.write_specialisation"),
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule variation:
    input:
        embeddings=expand(rules.fit.output.embeddings, model="listn-c"),
        words=rules.vocabulary.output.words,
        terms=rules.confirmed.output.terms,
        baselines=rules.baselines.output.scores,
        clusters=expand(
            rules.kmeans.output.scores, model="listn-c", k=5, seed=CONFIG["clusters"]["seeds"]
        ),
    output:
        figure=report("results/figure1.png", category="Figures"),
        table="results/figure1.csv",
        summary="results/figure1.json",
    log:
        "results/logs/variation.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(600, 0.5),
        runtime=scaled(10),
    params:
        call=call("analysis.variation.write_variation"),
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule explorer:
    input:
        evidence=rules.lexicon.output.evidence,
        signals=rules.signals.output.signals,
        subgroups=rules.subgroups.output.subgroups,
        embeddings=expand(rules.fit.output.embeddings, model="listn-c"),
        presence=each_step(rules.content.output.presence),
        account=rules.census.output.account,
        filters=rules.vocabulary.output.summary,
        figure1=rules.variation.output.figure,
        figure2=rules.specialisation.output.figure if SOURCES.categories else [],
        table2=rules.table2.output.table if LABELS else [],
        by_seed=rules.scores.output.by_seed if LABELS else [],
        labels=LABELS,
    output:
        page=report("results/report.html", category="Lexicon"),
    log:
        "results/logs/explorer.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 1),
        runtime=scaled(10),
    params:
        call=call("report.page.write_page"),
        settings=settings.shareable(CONFIG),
    script:
        "../scripts/job.py"
