# Needs a Debian 12 of its own.
gcc -fopenmp $REMEDIES/sources/{main,threads}.c -o app
sudo dpkg --purge --force-depends libgomp1
fails ./app 'libgomp.so.1: cannot open'
doctor check app
