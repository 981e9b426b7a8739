"""Fitting a classifier: the objective, the optimizer, the loop and the choice of checkpoint."""
