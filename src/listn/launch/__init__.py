"""What the Snakefile needs before and after its jobs. Nothing here imports a numeric library."""
