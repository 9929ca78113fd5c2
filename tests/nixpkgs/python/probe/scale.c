/* A C loop, which CFLAGS affects and CXXFLAGS does not. */

void scale(float *y, float a, long n) {
  for (long i = 0; i < n; ++i) y[i] *= a;
}
