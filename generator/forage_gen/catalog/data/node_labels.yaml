# The labels by which a Kubernetes node tells its hardware.

# The kubelet's own. `architectures` are Go's names.
node:
  hostname: kubernetes.io/hostname
  os: kubernetes.io/os
  arch: kubernetes.io/arch
  architectures: {amd64: x86_64, arm64: aarch64}
  source:
    - "kubectl describe node, as in the manuals of the three labellers below"

# Node Feature Discovery. `cpu_features` has what each label stands for, as /proc/cpuinfo spells it.
# By default SSE3 to SSE4.2, POPCNT and F16C get no label, so they go with one that implies them.
# Every CPU has one of `cpu_signs`, which show that a node without the others was labelled.
# `gpu_devices` is a pattern for a display or accelerator card of NVIDIA or AMD.
feature_discovery:
  cpu_prefix: feature.node.kubernetes.io/cpu-cpuid.
  cpu_features:
    AVX: [pni, ssse3, sse4_1, sse4_2, popcnt, xsave, avx]
    AVX2: [avx2, f16c]
    FMA3: [fma]
    AVX512F: [avx512f]
    AVX512DQ: [avx512dq]
    AVX512VL: [avx512vl]
    AVX512BW: [avx512bw]
    AVX512VNNI: [avx512_vnni]
    AVX512BF16: [avx512_bf16]
    AMXTILE: [amx_tile]
    AMXINT8: [amx_int8]
    AMXBF16: [amx_bf16]
    CRC32: [crc32]
    ATOMICS: [atomics]
    ASIMDRDM: [asimdrdm]
    FPHP: [fphp]
    ASIMDHP: [asimdhp]
    ASIMDDP: [asimddp]
    LRCPC: [lrcpc]
    JSCVT: [jscvt]
    FCMA: [fcma]
    ASIMDFHM: [asimdfhm]
    FRINT: [frint]
    SVE: [sve]
    SVE2: [sve2]
  cpu_signs: [X86_64_V1, FXSR, FP]
  gpu_devices: 'feature\.node\.kubernetes\.io/pci-((03|12)\w\w_)?(10de|1002)(_\w+)?\.present'
  inferred: [cpu_features, cpu_signs]
  source:
    - "kubernetes-sigs/node-feature-discovery@76e6cc8cc source/cpu/cpu.go, source/cpu/cpuid_linux_arm64.go, source/pci/pci.go and docs/usage/features.md"

# GPU Feature Discovery. It labels one kind of GPU on a node that has several.
# `driver_parts` has the present labels, and then the deprecated ones.
nvidia:
  product: nvidia.com/gpu.product
  capability: [nvidia.com/gpu.compute.major, nvidia.com/gpu.compute.minor]
  driver: nvidia.com/cuda.driver-version.full
  driver_parts:
    - [nvidia.com/cuda.driver-version.major, nvidia.com/cuda.driver-version.minor, nvidia.com/cuda.driver-version.revision]
    - [nvidia.com/cuda.driver.major, nvidia.com/cuda.driver.minor, nvidia.com/cuda.driver.rev]
  nvidia_present: nvidia.com/gpu.present
  nvidia_resources: 'nvidia\.com/(gpu(\.shared)?|mig-[0-9][\w.+-]*gb([.+-](me|shared))*)'
  source:
    - "NVIDIA/k8s-device-plugin@1b826acc6 internal/lm/resource.go, internal/lm/nvml.go, internal/lm/mig-strategy.go and deployments/helm"

# AMD's node labeller. It has no label for the target, and its Helm chart leaves the product's name
# out. With several kinds of GPU, and under `beta.`, the value also stands in the key after a dot.
amd:
  amd_device: amd.com/gpu.device-id
  amd_product: amd.com/gpu.product-name
  amd_former_prefix: beta.
  amd_resources: 'amd\.com/(gpu|[a-z]px_nps[0-9])'
  amd_devices:
    gfx803: ["67df", "67ef", "7300"]
    gfx900: ["6860", "6861", "6863", "6864", "6868", "686c"]
    gfx906: ["66a1", "66af"]
    gfx908: ["738c"]
    gfx90a: ["7408", "740c", "740f"]
    gfx942: ["74a0", "74a1", "74a2", "74a5", "74a8", "74a9", "74b5", "74b6", "74b9", "74bc", "74bd"]
    gfx950: ["75a0", "75a3", "75b0", "75b3"]
    gfx1010: ["7312", "731f"]
    gfx1011: ["7360", "7362"]
    gfx1012: ["7340", "7341", "7347"]
    gfx1030: ["73a1", "73a2", "73a3", "73a5", "73ab", "73ae", "73af", "73bf"]
    gfx1031: ["73df"]
    gfx1032: ["73e0", "73e1", "73e3", "73ef", "73ff"]
    gfx1034: ["7421", "7422", "7423", "7424", "743f"]
    gfx1035: ["1681"]
    gfx1100: ["7448", "7449", "744a", "744b", "744c", "745e"]
    gfx1101: ["7460", "7461", "7470", "747e"]
    gfx1102: ["7480", "7483", "7489", "7499"]
    gfx1103: ["15bf", "15c8", "1900", "1901"]
    gfx1150: ["150e"]
    gfx1151: ["1586"]
    gfx1152: ["1114"]
    gfx1153: ["1902"]
    gfx1200: ["7590"]
    gfx1201: ["7550", "7551"]
  inferred: [amd_devices, amd_resources]
  source:
    - "ROCm/k8s-device-plugin@ed764684 cmd/k8s-node-labeller/main.go and helm/amd-gpu/templates/labeller.yaml"
    - "amd_devices: the names in its cmd/k8s-node-labeller/amdgpu.ids, looked up in amd_gpus.yaml"

# Labels that name the GPU on a cloud's nodes.
clouds:
  cloud_products: [cloud.google.com/gke-accelerator, karpenter.k8s.aws/instance-gpu-name]
  source:
    - "kubernetes/autoscaler cluster-autoscaler/cloudprovider (`GPULabel`)"
    - "Karpenter's manual, on the labels of AWS instances"
