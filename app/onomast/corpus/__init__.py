"""Whole corpora: costs, provider batches, clusters and jobs."""
