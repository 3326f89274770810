"""The accepted terms: their entries, their dictionaries, and finding them in other posts."""
