"""From files of posts to token ids, members and a vocabulary."""
