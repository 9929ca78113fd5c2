cmake_minimum_required(VERSION 3.18)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(probe LANGUAGES C CXX)

# Code that only the global flags affect.
add_library(${PACKAGE}_cpu SHARED loops.cpp scale.c)

# Code with flags of its own, as ATen's hand-vectorised kernels have.
add_library(${PACKAGE}_dispatch SHARED dispatch.cpp)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -dumpmachine OUTPUT_VARIABLE machine)
if(machine MATCHES "^aarch64")
  set_source_files_properties(dispatch.cpp PROPERTIES COMPILE_FLAGS "-march=armv8-a+sve+bf16")
else()
  set_source_files_properties(dispatch.cpp PROPERTIES COMPILE_FLAGS "-mavx2 -mfma")
endif()

install(TARGETS ${PACKAGE}_cpu ${PACKAGE}_dispatch DESTINATION lib)

if(TORCH_CUDA_ARCH_LIST AND (USE_CUDA OR NOT DEFINED USE_CUDA))
  string(REPLACE " " ";" architectures "${TORCH_CUDA_ARCH_LIST}")
  foreach(architecture IN LISTS architectures)
    if(NOT architecture MATCHES "^([0-9]+)\\.([0-9][af]?)(\\+PTX)?$")
      message(FATAL_ERROR "Unknown CUDA Architecture Name ${architecture}")
    endif()
    set(number ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    list(APPEND nvcc_flags -gencode arch=compute_${number},code=sm_${number})
    if(CMAKE_MATCH_3)
      list(APPEND nvcc_flags -gencode arch=compute_${number},code=compute_${number})
    endif()
  endforeach()

  # Calling nvcc directly saves the seconds that CMake takes to identify it.
  add_custom_command(
    OUTPUT kernel.o
    COMMAND nvcc ${nvcc_flags} -Xcompiler -fPIC -c ${CMAKE_SOURCE_DIR}/kernel.cu -o kernel.o
    VERBATIM)
  add_library(${PACKAGE}_cuda SHARED kernel.o)
  set_target_properties(${PACKAGE}_cuda PROPERTIES LINKER_LANGUAGE CXX)
  install(TARGETS ${PACKAGE}_cuda DESTINATION lib)
endif()

if(PYTORCH_ROCM_ARCH AND PACKAGE STREQUAL "torch")
  list(TRANSFORM PYTORCH_ROCM_ARCH PREPEND --offload-arch= OUTPUT_VARIABLE hipcc_flags)
  add_custom_command(
    OUTPUT hip.o
    COMMAND hipcc ${hipcc_flags} -fPIC -c ${CMAKE_SOURCE_DIR}/kernel.hip -o hip.o
    VERBATIM)
  add_library(${PACKAGE}_hip SHARED hip.o)
  set_target_properties(${PACKAGE}_hip PROPERTIES LINKER_LANGUAGE CXX)
  install(TARGETS ${PACKAGE}_hip DESTINATION lib)
endif()
