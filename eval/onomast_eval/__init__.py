"""Scores recognisers against gold annotations, and compares them."""

from onomast_eval.scoring import Scores, score

__all__ = ["Scores", "score"]
