# Needs Linux 6.3.
# ./start stands in for systemd, and has the kernel enforce the unit's setting in the same way.
convolution
make
cat >start.c <<'END'
#include <stdlib.h>
#include <sys/prctl.h>
enum { set_mdwe = 65, refuse_exec_gain = 1 };
int main(void) {
  if (!system("grep MemoryDenyWriteExecute=yes app.service") && prctl(set_mdwe, refuse_exec_gain, 0L, 0L, 0L)) return 2;
  return system("./app") != 0;
}
END
gcc start.c -o start
printf '[Service]\nExecStart=%s/app\nMemoryDenyWriteExecute=yes\n' $PWD >app.service
fails ./start 'could not create a primitive'
doctor check --log $log
by_hand MemoryDenyWriteExecute=no 'sed -i s/=yes/=no/ app.service'
