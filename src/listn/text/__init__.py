"""Text to words: the one cleaner and tokeniser for posts, backgrounds and word lists."""
