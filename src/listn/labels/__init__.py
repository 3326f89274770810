"""What users already know: word lists, categories, test sets and returned sheets."""
