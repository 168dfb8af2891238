"""Item parameters by marginal likelihood."""
