# Inputs and resources that depend on the corpus or on a wildcard.

GPU = {"gpu": 1} if CUDA else {}
FIT_RUNTIME = scaled(15, 0.05 if CONFIG["model"]["solver"] == "als" else 1)


stamped, made = SOURCES.stamped, SOURCES.made


def only_if(available, files, message):
    """Inputs that a target cannot do without."""
    if available or outdated.ASKING in os.environ:
        return lambda wildcards: files if available else []
    return lambda wildcards: hooks.stop(message)


def steps():
    """The corpus's time steps, which are known only once it has been read."""
    return json.loads(Path(checkpoints.census.get().output.steps).read_bytes())


def each_step(pattern):
    return lambda wildcards: expand(pattern, step=[step["name"] for step in steps()])


def step_memory(wildcards, attempt):
    # Resources may be asked for before the census has been taken.
    path = Path(rules.census.output.steps)
    known = json.loads(path.read_bytes()) if path.exists() else []
    posts = sum(step["posts"] for step in known if step["name"] == wildcards.step)
    return int(900 + posts / 1000) * 2 ** (attempt - 1)


def fit_memory(wildcards, input, attempt):
    lean = wildcards.model == "listn-c" and CONFIG["model"]["solver"] == "als"
    return scaled(1200, 3.5 if lean else 6)(wildcards, input, attempt)


def beside_word2vec(most):
    """Threads. A job that asked for every core would wait for word2vec, which takes one for long."""

    def threads(wildcards):
        waiting = (job.rule.name for job in workflow.dag.needrun_jobs())
        if workflow.local_exec and "word2vec" in waiting:
            return max(min(most, (workflow.resource_settings.cores or 1) - 1), 1)
        return most

    return threads


def adjacency_for(wildcards):
    if wildcards.model == "listn-c":
        return []
    return each_step(rules.adjacency.output.matrix)(wildcards)


def trial_settings(wildcards):
    return settings.fit_settings(CONFIG, "listn-c") | {
        "lambda1": float(wildcards.lambda1),
        "lambda2": float(wildcards.lambda2),
        "dimensions": int(wildcards.dimensions),
    }


def score_parts(wildcards):
    models = ["listn-ca"] * any(step["threads"] for step in steps()) + ["listn-c"]
    return [
        rules.baselines.output.scores,
        *[rules.expansion.output.scores] * bool(SOURCES.lexicons),
        *expand(rules.centroids.output.scores, model=models),
        *expand(
            rules.kmeans.output.scores,
            model=models,
            k=CONFIG["clusters"]["k"],
            seed=CONFIG["clusters"]["seeds"],
        ),
        rules.recommended.output.scores,
    ]


def posts_file(wildcards):
    return [SOURCES.posts[wildcards.source]]


SHEET_NAMES = ["sheet"] + [
    f"{start}results/annotation/sheet{f'-{number}' * (number > 1)}.xlsx"
    for start in ("", "./")
    for number in range(1, len(SOURCES.returned) + 2)
]
