# nixpkgs revisions and what they offer. Revisions and hashes are exact. What they offer was read
# in nearby commits or reported, not measured, so each recipe checks it again when it is evaluated.
#
#   doubtful_python  present, but torch's dependencies are reported not to evaluate on it
#   rocm, gfx        its one ROCm, and clr's targets less those that nixpkgs' torch leaves out
#   end_of_life      the last day of its release's security fixes
#   inferred         the fields that follow only from neighbouring evidence

nixos-25.05:
  rev: ac62194c3917d5f474c1a844b6fd6da2db95077d
  nar_hash: sha256-16KkgfdYqjaeRGBaYsNrhPRRENs0qzkQVUooNHtoy2w=
  last_modified: 1767313136
  end_of_life: 2026-01-01
  torch: "2.7"
  # Its 11.0 to 11.3 sets lack the separate libraries that torch takes as inputs.
  cuda: ["11.4", "11.5", "11.6", "11.7", "11.8", "12.0", "12.1", "12.2", "12.3", "12.4", "12.5", "12.6", "12.8"]
  python: ["3.11", "3.12", "3.13"]
  rocm: "6.3"
  gfx: [gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1030, gfx1100, gfx1101, gfx1102]
  inferred: [torch, cuda, python, rocm, gfx]
  source:
    - "nix-community/nixvim@9ba7c42545 flake/dev/flake.lock"
    - "faukah/nixpkgs@3b20077cd8"
    - "nixos-cuda/cuda-legacy@1632de5"
    - "https://github.com/NixOS/nixpkgs/pull/401807"
    - "https://github.com/NixOS/org/issues/272"

nixos-25.11:
  rev: b77b3de8775677f84492abe84635f87b0e153f0f
  nar_hash: sha256-nOesoDCiXcUftqbRBMz9tt4blI5PvljMWbm3kuCA+0s=
  last_modified: 1779467186
  end_of_life: 2026-06-30
  torch: "2.9.1"
  cuda: ["12.6", "12.8", "12.9", "13.0"]
  python: ["3.11", "3.12", "3.13"]
  rocm: "6.4"
  gfx: [gfx900, gfx906, gfx908, gfx90a, gfx942, gfx1030, gfx1100, gfx1101, gfx1102, gfx1151, gfx1200, gfx1201]
  inferred: [cuda, python, rocm, gfx]
  source:
    - "LunNova/nixpkgs@1d95c231a4 pkgs/development/rocm-modules/6/clr/default.nix"
    - "nix-community/home-manager@06107fa875 flake.lock"
    - "pythonpoet/nixpkgs@e04ddf2ce8 pkgs/top-level/cuda-packages.nix"
    - "https://github.com/NixOS/nixpkgs/issues/520019"
    - "https://github.com/NixOS/org/issues/272"

nixos-26.05:
  rev: 5880666fd9eb563038431edb35c2d0aa595884e6
  nar_hash: sha256-OURZPknrTjQrlNyxPdqzyqmU/81Wes1CUP/Ft1Rv/YI=
  last_modified: 1787204541
  end_of_life: 2026-12-31
  torch: "2.11.0"
  cuda: ["12.6", "12.8", "12.9", "13.0", "13.1", "13.2"]
  python: ["3.11", "3.12", "3.13", "3.14"]
  doubtful_python: ["3.11"]
  rocm: "7.2"
  gfx: &rocm-7-2 [gfx900, gfx906, gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101, gfx1102, gfx1103, gfx1150, gfx1151, gfx1200, gfx1201]
  inferred: [torch, cuda, python, doubtful_python, rocm, gfx]
  source:
    - "nix-community/home-manager@65258d5c65 flake.lock"
    - "https://github.com/NixOS/nixpkgs/issues/555389"
    - "https://github.com/endoflife-date/endoflife.date/pull/10180"
    - "https://github.com/NixOS/nixpkgs/issues/493913"

nixos-unstable:
  rev: b7c2ada94fe99c15b0dbcf4d11fd7850b957a436
  nar_hash: sha256-IItrdb7Puk05RqOBWZYFC5X6Wl1sJmCfh5MWVHw5iMM=
  last_modified: 1785967620
  torch: "2.12.0"
  cuda: ["12.6", "12.8", "12.9", "13.0", "13.1", "13.2", "13.3"]
  python: ["3.11", "3.12", "3.13", "3.14", "3.15"]
  doubtful_python: ["3.11"]
  rocm: "7.2"
  gfx: *rocm-7-2
  inferred: [cuda, doubtful_python]
  source:
    - "nix-community/fenix@64f11a7a10 flake.lock (2026-08-05)"
    - "Swarsel/nixpkgs@4aa6836a64"
    - "https://github.com/NixOS/nixpkgs/issues/549002"
    - "https://github.com/NixOS/nixpkgs/issues/493913"
