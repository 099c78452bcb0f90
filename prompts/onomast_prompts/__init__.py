"""Prompt templates and built-in profiles. Data only."""
