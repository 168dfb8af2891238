"""Learning items and persons together: a hierarchical Bayesian IRT model, fitted by expectation propagation.

An item is the vector (slope, intercept, logit of guessing), and is believed to be normally distributed:
P(right) = c + (upper - c) / (1 + exp(-(slope * theta + intercept))).
"""
