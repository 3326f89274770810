"""Each step's user-word and user-user matrices."""
