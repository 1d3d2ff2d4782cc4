cat >sum.c <<'END'
static int sum_below(const int size) {
  int sum = 0;
#pragma omp parallel for default(none) reduction(+ : sum)
  for (int i = 0; i < size; ++i) sum += i;
  return sum;
}
int main(void) { return sum_below(4) != 6; }
END
SOURCES=sum.c makefile -fopenmp
fails 'make && ./app' 'not specified in enclosing'
doctor check --log $log
by_hand 'Remove default(none)' "sed -i 's/ default(none)//' sum.c"
