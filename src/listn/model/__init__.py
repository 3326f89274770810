"""The temporal factorisation: one objective, two solvers."""
