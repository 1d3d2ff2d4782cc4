cat >count.c <<'END'
#ifndef _OPENMP
#error "OpenMP must be enabled"
#endif
int main(void) {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads < 1;
}
END
SOURCES=count.c makefile
fails 'make && ./app' 'OpenMP must be enabled'
doctor check --log $log
by_hand '-fopenmp for GCC' "sed -i '\$s/\$/ -fopenmp/' Makefile"
