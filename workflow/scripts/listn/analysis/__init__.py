"""The lexicon with its evidence, and section 8 of the paper."""
