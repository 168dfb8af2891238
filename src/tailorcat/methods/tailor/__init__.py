"""TAILOR, the implied-orders test of Cliff, Cudeck and McCormick (1979)."""
