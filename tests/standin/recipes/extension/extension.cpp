#include <Python.h>
#include <c10/core/alignment.h>
#include <c10/core/impl/alloc_cpu.h>

extern "C" int answer() {
  c10::free_cpu(c10::alloc_cpu(c10::gAlignment));
  return ANSWER;
}
