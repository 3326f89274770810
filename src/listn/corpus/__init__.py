"""From posts to steps, tokens, a vocabulary and each step's matrices."""
