"""The stratified adaptive test of Weiss (1973)."""
