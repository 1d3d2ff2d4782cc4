# The matrix is symmetric, and not positive definite.
cat >pardiso.c <<'END'
#include <math.h>
#include <mkl.h>
#include <stdio.h>

int main(void) {
  MKL_INT type = 2;
  MKL_INT row_starts[] = {1, 3, 4};
  MKL_INT columns[] = {1, 2, 2};
  double values[] = {1, 2, 1};
  double sums[] = {3, 3};
  double solution[2] = {0};

  void* handle[64];
  MKL_INT iparm[64];
  MKL_INT one = 1;
  MKL_INT size = 2;
  MKL_INT phase = 13;
  MKL_INT msglvl = 0;
  MKL_INT error = 0;
  pardisoinit(handle, &type, iparm);
  pardiso(handle, &one, &one, &type, &phase, &size, values, row_starts, columns, NULL, &one, iparm, &msglvl, sums,
          solution, &error);
  if (error) printf("PARDISO error %d\n", (int)error);
  return error || fabs(solution[0] - 1) + fabs(solution[1] - 1) > 1e-9;
}
END
SOURCES=pardiso.c makefile -I$mkl2025/include $(from $mkl2025/lib) $sequential
fails 'make && ./app' 'PARDISO error -4'
doctor check --log $log
by_hand 'use matrix type -2 instead of 2' 'sed -i "s/type = 2/type = -2/" pardiso.c'
