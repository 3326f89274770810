"""The ranking, and the evidence beside each term."""
