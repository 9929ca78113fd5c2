// Plain loops. The compiler vectorises them with whatever instructions its flags allow.

void axpy(float *__restrict y, const float *__restrict x, float a, long n) {
  for (long i = 0; i < n; ++i) y[i] += a * x[i];
}

// With SVE2 this is URHADD on z registers, which SVE lacks.
void average(unsigned char *__restrict y, const unsigned char *__restrict x, long n) {
  for (long i = 0; i < n; ++i) y[i] = (y[i] + x[i] + 1) >> 1;
}

#ifdef __F16C__
#include <immintrin.h>

float widen(unsigned short half) { return _cvtsh_ss(half); }
#endif
