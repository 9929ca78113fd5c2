"""Render a PyTorch build matrix and its kernels into Nix and Flox recipes."""
