"""The two models, and the settings that each depends on."""

# Content alone, and content with adjacency.
LISTN_C, LISTN_CA = "listn-c", "listn-ca"


def models_for(steps: list[dict[str, object]]) -> list[str]:
    """In the paper's order. LISTN-CA needs threads."""
    return [LISTN_CA] * any(step["threads"] for step in steps) + [LISTN_C]


def fit_settings(model: str, solver: str) -> list[str]:
    """The `model` settings that a fit uses, so that no other reruns it."""
    shared = ["solver", "dimensions", "lambda1", "lambda2", "zero_weight", "device", "seed"]
    return [*shared, solver, *["adjacency_weight"] * (model == LISTN_CA)]
