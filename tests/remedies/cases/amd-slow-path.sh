# Needs an AMD Zen processor.
# Needs perf.
# The profile tells which kernel does most of the work. How long it takes is not judged.
cat >single.c <<'END'
void cblas_sgemm(int, int, int, int, int, int, float, float*, int, float*, int, float, float*, int);

enum { size = 1000 };
static float zeros[size * size], sums[size * size];

int main(void) {
  for (int i = 0; i < 20; ++i) cblas_sgemm(101, 111, 111, size, size, size, 1, zeros, size, zeros, size, 1, sums, size);
}
END
SOURCES=single.c makefile $(from $mkl2019/lib) -Wl,--no-as-needed $sequential
profile() {
  grep --max-count=1 vendor_id /proc/cpuinfo
  perf record --quiet --event=cpu-clock:u ./app && perf report --stdio | grep '^ *[0-9.]*%' | tee profile
}
fails 'make && profile && head -n 1 profile | grep --quiet "sgemm.*_zen"' libmkl_def.so
doctor check --log-only --log $log
by_hand 'link a current one' 'sed -i "s|$mkl2019|$mkl2025|g" Makefile'
