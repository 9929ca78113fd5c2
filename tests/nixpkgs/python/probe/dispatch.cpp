// Compiles only while this file's own flags have the last word.

#ifdef __aarch64__
#include <arm_sve.h>

svfloat32_t dot(svfloat32_t sum, svbfloat16_t a, svbfloat16_t b) { return svbfdot_f32(sum, a, b); }
#else
#include <immintrin.h>

__m256i add(__m256i a, __m256i b) { return _mm256_add_epi32(a, b); }
#endif
