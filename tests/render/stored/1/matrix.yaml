# Format 1, with every key. This file and its forage.lock are never updated.
version: 1
nixpkgs: [nixos-25.11, mine]
pins:
  mine:
    rev: f83fc3c307e74bc5fd5adb7eb6b8b13ffd2a36e1
    nar_hash: sha256-cCO8aTqss5x9Ky8GWkpY0Hy5fyTZEbtifSUV8QjSzic=
    last_modified: 1779357205
    torch: 2.11.0
    cuda: [12.8, 12.9]
    python: [3.13]
    overlays: [own.nix]
matrix:
  python: py313
  gpu_arch: [L40S, [sm80, sm90], cpu]
  cpu_isa: [avx2, avx512]
  cuda: [12.6, 12.8]
strategy: hybrid
legacy_gpus: [sm89]
exclude: [{gpu_arch: [cpu, sm89], cpu_isa: avx512}]
include: [{gpu_arch: cpu, cpu_isa: amx, torch: 2.11, blas: mkl, nixpkgs: mine}]
build: {ptx: true, cflags: [-g], env: {A: b}, system_features: [big], extend: own.nix}
overrides: [{match: {gpu_arch: cpu, cpu_isa: avx2}, build: {companions: [torchaudio]}}]
naming: short
default: pytorch-py313-cpu-avx2
flox: false
kernels: [{path: demo, builder: forage}]
