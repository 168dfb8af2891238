"""The classic adaptive test, on a calibrated bank."""
