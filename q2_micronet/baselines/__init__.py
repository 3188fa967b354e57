"""Established methods to compare with, one a module. `core.estimator` lists them."""
