# The release that brought recipe 2 rendered this folder. Nothing in it is ever updated.
nixpkgs: [nixos-25.11, nixos-unstable]
matrix:
  python: 3.13
  gpu_arch: [sm90, MI300X, cpu]
  cpu_isa: avx512
  cuda: 12.8
include:
  - {python: 3.12, gpu_arch: sm86, cpu_isa: avx2}
  - {gpu_arch: [[sm103, sm121]], cpu_isa: armv9, cuda: 13.0}
  - {gpu_arch: [[gfx950, gfx1100]], cpu_isa: avx2}
  - {gpu_arch: mps}
overrides:
  - match: {gpu_arch: sm86}
    build: {source: prebuilt}
  - match: {gpu_arch: sm90}
    build: {companions: torchvision, ptx: true, multi_gpu: false, patches: {magma: [magma.patch]}}
  - match: {rocm: 7.2}
    build: {specialise_libraries: true, memory_per_job: 5G}
  - match: {gpu_arch: cpu}
    build:
      blas: mkl
      cflags: [-g, "-DNAME=it's ${x}"]
      env: {NOTE: "a \"b\" $c é"}
      extend: extend.nix
      source:
        url: https://example.org/torch.tar.gz
        hash: sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU=
packages:
  vllm: {match: {gpu_arch: [sm90, MI300X]}, permit_insecure: true}
  flash-attn: {match: {gpu_arch: [sm90, sm86]}}
  onnxruntime: {match: {gpu_arch: cpu}}
environments:
  train: {match: {gpu_arch: [sm90, sm86, cpu]}, packages: [transformers], kernels: [compiled], image: true}
fleet:
  trainer: {gpu: H100, driver: 580, cpu: Sapphire Rapids, count: 4}
  instinct: {gpu: MI300X, cpu: Zen 4}
cache: https://cache.example.org
flox: false
kernels: [compiled, pure]
