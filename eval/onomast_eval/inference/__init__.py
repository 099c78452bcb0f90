"""Figures that stay valid although a recogniser errs: gold samples, debiased estimates and coverage bias."""
