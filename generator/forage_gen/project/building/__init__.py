"""Building a plan with Nix, and keeping the results in caches."""
