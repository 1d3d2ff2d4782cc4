# Wine has a vcomp140.dll of its own, which Windows has not. The one that is shipped is Microsoft's.
redistributable=$INSTALLS/mkl-2025-windows/vcomp140.dll
echo 'int omp_get_max_threads(void); int main(void) { return omp_get_max_threads() != 2; }' |
  $mingw -xc - -xnone $redistributable -o app.exe
export WINEDLLOVERRIDES="$WINEDLLOVERRIDES;vcomp140=native"
fails 'wine app.exe' 'not found'
doctor check --log-only --log $log
by_hand 'ship the DLL with the program' 'cp $redistributable .'
