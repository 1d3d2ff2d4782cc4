# Needs a Debian 12 of its own.
# Its loader and C library become those of Debian 13. The library is MXNet's.
sudo sed -i -n 's/ bookworm main$/ trixie main/p' /etc/apt/sources.list
sudo apt-get update
pick mxnet $mxnet/lib*.so*
cp --remove-destination $mxnet/libmxnet.so mxnet
cat >open.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  void* library = dlopen("mxnet/libmxnet.so", RTLD_NOW);
  if (!library) return puts(dlerror()), 1;
  int version = 0;
  ((int (*)(int*))dlsym(library, "MXGetVersion"))(&version);
  return version != 10501;
}
END
gcc open.c -o app
apt-get download libc6/trixie
dpkg --extract libc6_*.deb ../debian-13
sudo cp --archive --remove-destination ../debian-13/usr/lib/x86_64-linux-gnu/*.so* /usr/lib/x86_64-linux-gnu
fails ./app 'cannot enable executable stack'
doctor check --log-only --log $log
fill LIBRARY=mxnet/libmxnet.so
