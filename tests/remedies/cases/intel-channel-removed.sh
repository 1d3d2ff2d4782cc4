# The real conda, whose "intel" channel is a loopback server with nothing on it.
conda_environment conda=26.1.1
conda() { "$prefix/bin/python" -m conda "$@"; }
printf 'channels: [intel, conda-forge]\nnumber_channel_notices: 0\npkgs_dirs: [%s]\n' $SCRATCH/packages >~/.condarc
unset CONDARC
mkdir ../www
cat >create.sh <<'END'
printf 'custom_channels: {intel: "%s/ok"}\n' $SERVER >$CONDA_PREFIX/.condarc
python -m conda create --yes --quiet --prefix ./headers mkl-include=2025.3.1 && test -f headers/include/mkl.h
END
fails 'no_proxy=127.0.0.1 $TOOLCHAIN/bin/python $REMEDIES/../fix/serve.py ../www sh create.sh' UnavailableInvalidChannel
doctor check --log-only --log $log
