// Has MKLML's name and one of its functions, for matrices by rows that are not transposed.

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED
#endif

// NOLINTNEXTLINE(misc-use-internal-linkage): the library's export
EXPORTED void cblas_sgemm(int layout, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                          const float* a, int lda, const float* b, int ldb, float beta, float* c, int ldc) {
  (void)layout, (void)transpose_a, (void)transpose_b;
  for (int i = 0; i < m; ++i) {
    for (int j = 0; j < n; ++j) c[(i * ldc) + j] *= beta;
    for (int p = 0; p < k; ++p) {
      for (int j = 0; j < n; ++j) c[(i * ldc) + j] += alpha * a[(i * lda) + p] * b[(p * ldb) + j];
    }
  }
}
