# Points a real torch's CMake files at the `lib` output, as nixpkgs does.

substituteInPlace "$dev/share/cmake/Torch/TorchConfig.cmake" \
  --replace-fail '${TORCH_INSTALL_PREFIX}/lib' "$lib/lib"
substituteInPlace "$dev/share/cmake/Caffe2/Caffe2Targets-release.cmake" \
  --replace-fail '${_IMPORT_PREFIX}/lib' "$lib/lib"

# nixpkgs also lets torch accept a toolkit that is spread over several store paths.
substituteInPlace "$dev/share/cmake/Caffe2/public/cuda.cmake" \
  --replace-quiet 'FATAL_ERROR "Found two conflicting CUDA' 'WARNING "Found two conflicting CUDA' \
  --replace-quiet 'set(CUDAToolkit_ROOT' '# set(CUDAToolkit_ROOT'
rm -f "$dev/share/cmake/Caffe2/FindCUDAToolkit.cmake"
