"""Evaluation of recognisers against gold data."""
