# From files of posts to token ids, a step at a time.


if SOURCES.simulated:

    rule simulate:
        input:
            made(),
        output:
            posts=SIMULATION / "posts.parquet",
            lexicon=SIMULATION / "simulated_lexicon.txt",
            categories=SIMULATION / "categories.csv",
            truth=SIMULATION / "truth.csv",
        log:
            "results/logs/simulate.log",
        conda:
            BASE_ENV
        resources:
            mem_mb=scaled(1500),
            runtime=scaled(30),
        params:
            call=call("simulation.posts.simulate"),
            settings=CONFIG["simulation"],
            language=CONFIG["language"],
        script:
            "../scripts/job.py"


rule download:
    output:
        file=DOWNLOADS / "{name}",
    log:
        "results/logs/download/{name}.log",
    wildcard_constraints:
        name="|".join(map(re.escape, CONFIG["downloads"])) or "(?!)",
    localrule: True
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(500),
        runtime=scaled(10),
    params:
        call=call("files.download.download"),
        pin=lambda wildcards: CONFIG["downloads"][wildcards.name],
    script:
        "../scripts/job.py"


rule ingest:
    """The memory allows for the 2 GiB window of a Reddit dump."""
    input:
        made=lambda wildcards: made(*posts_file(wildcards), *SOURCES.bots),
    output:
        posts="results/posts/{source}/posts.parquet",
        tally="results/posts/{source}/tally.json",
        accounts="results/posts/{source}/accounts.parquet",
    log:
        "results/logs/ingest/{source}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=scaled(800, 4, most=3500, files=posts_file),
        runtime=scaled(10, 0.02, files=posts_file),
    params:
        call=call("corpus.ingest.ingest"),
        stamps=stamped(*SOURCES.bots),
        reading=settings.reading_settings(CONFIG),
    script:
        "../scripts/job.py"


POSTS = expand(rules.ingest.output.posts, source=SOURCES.posts)


checkpoint census:
    input:
        posts=POSTS,
        tallies=expand(rules.ingest.output.tally, source=SOURCES.posts),
        tallied=expand(rules.ingest.output.accounts, source=SOURCES.posts),
    output:
        account="results/ingest.json",
        accounts="results/corpus/accounts.parquet",
        communities="results/corpus/communities.json",
        steps="results/corpus/steps.json",
        excluded="results/corpus/excluded.parquet",
    log:
        "results/logs/census.log",
    conda:
        BASE_ENV
    threads: 4
    resources:
        mem_mb=scaled(500, 0.3),
        runtime=scaled(10, 0.005),
    params:
        call=call("corpus.census.take_census"),
        length=CONFIG["corpus"]["step"],
        max_steps=CONFIG["corpus"]["max_steps"],
        min_members=CONFIG["report"]["min_members"],
        simulated=SOURCES.simulated,
    script:
        "../scripts/job.py"


rule tokenise:
    input:
        posts=POSTS,
        steps=rules.census.output.steps,
        excluded=rules.census.output.excluded,
        accounts=rules.census.output.accounts,
        languages=["results/corpus/languages.parquet"] * DROPS_LANGUAGES,
    output:
        tokens=directory("results/tokens/{step}"),
    log:
        "results/logs/tokenise/{step}.log",
    conda:
        BASE_ENV
    resources:
        mem_mb=step_memory,
        runtime=scaled(60),
    params:
        call=call("corpus.steps.tokenise_step"),
        tokeniser=TOKENISER,
        boundaries=CONFIG["phrases"],
    script:
        "../scripts/job.py"
