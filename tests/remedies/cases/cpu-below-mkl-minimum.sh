echo 'double cblas_ddot(int, double*, int, double*, int);
int main(void) { double x[] = {3, 4}; return cblas_ddot(2, x, 1, x, 1) != 25; }' >dot.c
gcc dot.c -o app $(from $mkl2025/lib) -Wl,--no-as-needed $sequential
echo 'qemu-x86_64 -cpu qemu64,vendor=GenuineIntel,-sse3 ./app' >machine.sh
fails 'sh machine.sh' 'minimum requirements'
doctor check --log $log
by_hand '-cpu max' 'sed -i "s/-cpu [^ ]*/-cpu max/" machine.sh'
