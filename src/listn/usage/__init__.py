"""Who uses a word, and when: comparisons, sub-groups and trends."""
