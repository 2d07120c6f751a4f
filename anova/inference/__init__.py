"""Tests and intervals: ANOVA tables, likelihoods, hypotheses and means."""
