"""One score per word, by each method."""
