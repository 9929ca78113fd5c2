# Tells CMake and nvcc where the parts of the toolkit are, and which host compiler to use.

cudaInputs=()
collectCudaInput() {
  if [[ -f $1/nix-support/include-in-cudatoolkit-root ]]; then cudaInputs+=("$1"); fi
}
addEnvHooks "$targetOffset" collectCudaInput

configureCuda() {
  local input includes=
  for input in "${cudaInputs[@]}"; do
    export CUDAToolkit_ROOT="${CUDAToolkit_ROOT:+$CUDAToolkit_ROOT;}$input"
    if [[ -d $input/include ]]; then includes+="${includes:+;}$input/include"; fi
  done
  export CUDAHOSTCXX=${CUDAHOSTCXX:-$(type -P c++)}
  export NVCC_PREPEND_FLAGS="${NVCC_PREPEND_FLAGS:-} -Xfatbin=-compress-all"
  appendToVar cmakeFlags "-DCUDAToolkit_INCLUDE_DIR=$includes" "-DCUDAToolkit_ROOT=$CUDAToolkit_ROOT" \
    "-DCMAKE_CUDA_HOST_COMPILER=$CUDAHOSTCXX"
  # nixpkgs' CMake knows nvcc's C++20 flag. The machine's does not if it is older than 3.25.2.
  appendToVar cmakeFlags -DCMAKE_CUDA20_{STANDARD,EXTENSION}_COMPILE_OPTION=-std=c++20
}
preConfigureHooks+=(configureCuda)

propagateCudaInputs() {
  if [[ -n ${cudaPropagateToOutput:-} ]]; then
    mkdir -p "${!cudaPropagateToOutput}/nix-support"
    printWords "${cudaInputs[@]}" "$out" >>"${!cudaPropagateToOutput}/nix-support/propagated-build-inputs"
  fi
}
postFixupHooks+=(propagateCudaInputs)
