# Needs a Debian 12 of its own.
sudo apt-get update
sudo apt-get install gcc-11
cat >masked.c <<'END'
int main(void) {
  int runs = 0;
#pragma omp parallel masked
  ++runs;
  return runs != 1;
}
END
COMPILER=gcc-11 SOURCES=masked.c makefile -fopenmp
fails 'make && ./app' "before 'masked'"
doctor check --log $log
by_hand 'Build with a newer compiler' 'sed -i s/gcc-11/gcc-12/ Makefile'
