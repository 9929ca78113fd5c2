"""matrix.yaml to spec to plan: reading, expansion, strategies and naming."""
