# The machines that builds are handed to.

# What nixpkgs' torch asks of a builder whatever `system_features` says.
torch:
  system_features: [big-parallel]
  source:
    - "NixOS/nixpkgs@98dbf2793a pkgs/development/python-modules/torch/source/default.nix"

github_limits:
  matrix_jobs: 256
  hosted_hours: 6
  self_hosted_hours: 120
  # A job that has waited this long for a self-hosted runner is cancelled.
  queue_hours: 24
  # A job's outputs hold 1 MB, counted as UTF-16.
  output_characters: 500000
  inferred: [output_characters]
  source:
    - "https://docs.github.com/en/actions/reference/limits"

# The standard runners.
#
#   hosted       the default label
#   labels       all labels of such runners
#   cpu_isa      the highest level that is sent there. GitHub promises an architecture and no level.
#   self_hosted  the labels that a runner of your own gets by itself
github_runners:
  disk_gb: 14
  systems:
    x86_64-linux:
      hosted: ubuntu-24.04
      labels: 'ubuntu-(latest|[0-9.]+)'
      cpu_isa: avx2
      self_hosted: [self-hosted, linux, x64]
    aarch64-linux:
      hosted: ubuntu-24.04-arm
      labels: 'ubuntu-[0-9.]+-arm'
      cpu_isa: armv8.2
      self_hosted: [self-hosted, linux, arm64]
    aarch64-darwin:
      hosted: macos-15
      labels: 'macos-(latest|[0-9]+)'
      self_hosted: [self-hosted, macos, arm64]
  inferred: [cpu_isa]
  source:
    - "https://docs.github.com/en/actions/reference/runners/github-hosted-runners"

# Caches that others fill, so `build` never uploads to them.
public_caches:
  hosts:
    - cache.nixos.org
    - cache.nixos-cuda.org
    - cache.flox.dev
    - cuda-maintainers.cachix.org
    - huggingface.cachix.org
    - nix-community.cachix.org
  source:
    - "The substituters of public flakes and NixOS configurations"
  inferred: [hosts]
