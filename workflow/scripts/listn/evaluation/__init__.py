"""Metrics, significance and the annotation sample."""
