"""Metrics, the annotation sheet, and the paper's tables and figures."""
