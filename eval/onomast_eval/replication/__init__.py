"""Replication packages: all that went into a run, to replay it without a model or to run it again."""
