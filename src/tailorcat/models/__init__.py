"""Item curves, ability estimates, calibration and statistics."""
