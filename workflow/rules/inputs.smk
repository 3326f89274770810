# What the rules ask for: settings, files, inputs that depend on the corpus, and resources.

only = SETTINGS.select
TOKENISING = ("language", "text.tokeniser", "text.markdown")
READING = [
    f"corpus.{name}" for name in ("columns", "encoding", "date_order", "bad_records", "anonymous")
]
WORD_TABLES = (*TOKENISING, "table_encoding")


def made(*settings):
    return FILES.made(*FILES.of(*settings))


def stamps(*settings):
    return FILES.stamps(*FILES.of(*settings))


def checked_early(*settings):
    """A priority, so that a fault in a user's own file shows as soon as it can."""
    return 20 if FILES.of(*settings) else 0


def stored(files):
    """The parts of a value that jobs read. Those directly in results/ are for people."""
    return [path for path in files.values() if Path(path).parent != paths.RESULTS]


def reported(files):
    return {name: report(path, category="Section 8") for name, path in files.items()}


def only_if(available, files, message):
    """Inputs that a target cannot do without."""
    if available or ASKING in os.environ:
        return files if available else []
    return lambda wildcards: stop(message)


def steps():
    """The corpus's time steps, which are known only once it has been read."""
    return json.loads(Path(checkpoints.census.get().output.steps).read_bytes())


def of_batch(pattern):
    return pattern.format(step="{batch}")


def each_batch(pattern):
    return lambda wildcards: expand(pattern, step=dict.fromkeys(step["batch"] for step in steps()))


def post_files(wildcards):
    return FILES.posts[wildcards.source]


def known_steps():
    """For resources, which may be asked for before the census has been taken."""
    path = Path(paths.CENSUS["steps"])
    return json.loads(path.read_bytes()) if path.exists() else []


def step_memory(wildcards, attempt):
    posts = sum(step["posts"] for step in known_steps() if step.get("batch") == wildcards.batch)
    return int(900 + posts / 1000) * 2 ** (attempt - 1)


def fit_memory(wildcards, input, attempt):
    if wildcards.get("model", LISTN_C) != LISTN_C or SETTINGS.model.solver != "als":
        return scaled(1200, 6)(wildcards, input, attempt)
    # Past a size, the matrices stay on disk, and memory grows far more slowly.
    in_memory, on_disk = scaled(1200, 3.5, most=8000), scaled(1200, 0.9)
    return max(one(wildcards, input, attempt) for one in (in_memory, on_disk))


def leaving_a_core(most):
    """Threads. A local job that asked for every core could run beside no other."""
    cores = workflow.resource_settings.cores or 1
    return max(min(most, cores - 1), 1) if workflow.local_exec else most


def beside_word2vec(most):
    """Threads, which do not wait for the core that word2vec holds for long."""

    def threads(wildcards):
        waiting = (job.rule.name for job in workflow.dag.needrun_jobs())
        return leaving_a_core(most) if "word2vec" in waiting else most

    return threads


def is_large():
    return sum(step["posts"] for step in known_steps()) >= 5 * POSTS_IN_A_JOB


def vocabulary_threads(wildcards):
    return 4 if is_large() else leaving_a_core(4)


def signals_threads(wildcards):
    """On a large corpus it needs the most memory, so it does not make room for other jobs."""
    return beside_word2vec(4)(wildcards) if is_large() else leaving_a_core(4)


def adjacency_for(wildcards):
    return [] if wildcards.model == LISTN_C else each_batch(paths.LINKS)(wildcards)


def model_settings(wildcards):
    """Of a fit, or of a trial, whose wildcards take the place of three of them."""
    names = fit_settings(wildcards.get("model", LISTN_C), SETTINGS.model.solver)
    kinds = {"lambda1": float, "lambda2": float, "dimensions": int}
    tried = {f"model.{name}": kinds[name](one) for name, one in wildcards.items() if name in kinds}
    return only(*(f"model.{name}" for name in names)) | tried


def cluster_scores(models, ks):
    """A job for each random seed, where the corpus makes that worth starting."""
    seeds = list(map(str, SETTINGS.clusters.seeds))
    if sum(step["posts"] for step in steps()) < len(seeds) * POSTS_IN_A_JOB:
        # Ten at most, since they are all in the file's name.
        seeds = ["_".join(seeds[first : first + 10]) for first in range(0, len(seeds), 10)]
    return expand(paths.CLUSTER_SCORES, model=models, ks="_".join(map(str, ks)), seeds=seeds)


def cluster_5(wildcards):
    return cluster_scores([LISTN_C], [5])


def stand_ins(wildcards):
    return [paths.RANKING, paths.BASELINE_SCORES, *cluster_5(wildcards)]


def score_parts(wildcards):
    models = models_for(steps())
    centroids = expand(paths.MODEL_SCORES, model=models)
    clusters = cluster_scores(models, SETTINGS.clusters.k)
    return [paths.BASELINE_SCORES, *centroids, *clusters, paths.RANKING]


POSTS = expand(paths.POSTS, source=FILES.posts)
TOKENS = paths.PHRASED if SETTINGS.phrases else paths.TOKENS
CENSUS, BACKGROUND = stored(paths.CENSUS), stored(paths.BACKGROUND)
VOCABULARY, MATRICES = stored(paths.VOCABULARY), each_batch(paths.MATRICES)
FIT = paths.EMBEDDINGS.format(model=LISTN_C)
SCORES, LEXICON = list(paths.SCORES.values()), stored(paths.LEXICON)
KNOWN = only_if(
    FILES.of("lexicons"),
    paths.KNOWN,
    "This target needs known terms. List a file of them in `lexicons`.",
)
if FILES.of("test_set"):
    LABELS = [paths.TEST_SET]
elif FILES.of("annotations"):
    LABELS = [paths.ANNOTATED]
else:
    LABELS = [paths.SIMULATED_LABELS] * FILES.simulated
NEEDED_LABELS = only_if(
    LABELS,
    LABELS,
    "This target needs labelled words. Set `test_set` to a table of word,label, or list filled sheets or reviews in `annotations`. Build results/annotation/sheet.xlsx for a sheet.",
)
SHEET_NAMES = ["sheet"] + [
    f"{start}{paths.SHEETS}/sheet{f'-{number}' * (number > 1)}.xlsx"
    for start in ("", "./")
    for number in range(1, len(FILES.of("labels")) + 2)
]
GPU = {"gpu": 1} if SETTINGS.model.device == "cuda" or LAUNCH.gpus else {}
FIT_RUNTIME = scaled(15, 0.05 if SETTINGS.model.solver == "als" else 1)
# The excess takes a second fit, which only those who ask for Figure 1 should pay for.
IS_EXCESS = SETTINGS.analysis.variation == "excess"
