"""The built-in simulated community."""
