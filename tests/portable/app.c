#include <stdio.h>

void cblas_sgemm(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);

int main(void) {
  const float row[] = {2, 3};
  float product = 0;
  cblas_sgemm(101, 111, 111, 1, 1, 2, 1, row, 2, row, 1, 0, &product, 1);
  printf("%g\n", product);
  return 0;
}
