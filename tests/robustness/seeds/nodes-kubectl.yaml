apiVersion: v1
items:
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      note: 'kind: Pod

        }]'
    labels:
      feature.node.kubernetes.io/cpu-cpuid.AVX: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX2: 'true'
      feature.node.kubernetes.io/cpu-cpuid.FMA3: 'true'
      feature.node.kubernetes.io/cpu-cpuid.XSAVE: 'true'
      feature.node.kubernetes.io/kernel-version.major: '6'
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: inf01
      kubernetes.io/os: linux
      nvidia.com/cuda.driver-version.full: 550.54.15
      nvidia.com/cuda.driver-version.major: '550'
      nvidia.com/cuda.driver-version.minor: '54'
      nvidia.com/cuda.driver-version.revision: '15'
      nvidia.com/gpu.compute.major: '8'
      nvidia.com/gpu.compute.minor: '9'
      nvidia.com/gpu.product: NVIDIA-L40S
    name: inf01
  spec:
    taints:
    - effect: NoSchedule
      key: nvidia.com/gpu
  status:
    capacity:
      cpu: '64'
    images:
    - names:
      - registry.example.org/a:1
      sizeBytes: 5
- apiVersion: v1
  kind: Node
  metadata:
    annotations:
      note: 'kind: Pod

        }]'
    labels:
      amd.com/gpu.device-id: 74a1
      feature.node.kubernetes.io/cpu-cpuid.AVX: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX2: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX512BF16: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX512BW: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX512DQ: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX512F: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX512VL: 'true'
      feature.node.kubernetes.io/cpu-cpuid.AVX512VNNI: 'true'
      feature.node.kubernetes.io/cpu-cpuid.FMA3: 'true'
      feature.node.kubernetes.io/cpu-cpuid.XSAVE: 'true'
      feature.node.kubernetes.io/kernel-version.major: '6'
      kubernetes.io/arch: amd64
      kubernetes.io/hostname: amd1
      kubernetes.io/os: linux
    name: amd1
  spec:
    taints:
    - effect: NoSchedule
      key: nvidia.com/gpu
  status:
    capacity:
      cpu: '64'
    images:
    - names:
      - registry.example.org/a:1
      sizeBytes: 5
kind: List
metadata:
  resourceVersion: ''
