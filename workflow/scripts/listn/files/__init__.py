"""Bytes to rows: the containers and tables that users bring."""
