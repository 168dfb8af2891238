"""Examinees sit a test while its servers are killed and its database restarted (docs/monitoring.md). Linux only."""
