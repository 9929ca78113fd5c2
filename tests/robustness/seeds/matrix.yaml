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
    rocm: 7.2
    gfx: [gfx942]
    overlays: [extend.nix]
matrix:
  python: py313
  gpu_arch: [L40S, [sm80, 9.0a], cpu]
  cpu_isa: avx2
  cuda: [cu126, 12.8]
strategy: hybrid
legacy_gpus: [sm89]
include:
  - &a {gpu_arch: cpu, cpu_isa: amx, torch: 2.11, blas: mkl, nixpkgs: mine}
  - {<<: *a, cpu_isa: avx512}
  - {gpu_arch: [[MI300X, gfx90a]], rocm: 6.4}
naming: {gpu: "t{torch}-{python}-{cuda}-{gpu_arch}-{cpu_isa}", cpu: "t-{cpu_isa}"}
default: t-avx2
kernels: [{path: pure, builder: upstream, backends: cpu, upstream: {arguments: extend.nix}}]
overrides: {match: {gpu_arch: L40S, cuda: 12.8}, build: {source: prebuilt}}
environments:
  lab: {packages: [transformers], kernels: [pure], match: {gpu_arch: cpu}, image: true}
build: {memory_per_job: 5G, specialise_libraries: true}
cache: [{url: "file:///srv/cache", push: false}]
