"""The earlier designs that Weiss (1973) names: Binet's, two-stage, pyramidal and flexilevel."""
