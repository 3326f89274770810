"""From the files and tables that users bring to posts: containers, layouts and times."""
