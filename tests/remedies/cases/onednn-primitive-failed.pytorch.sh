cat >model.py <<'END'
import torch
assert torch.ones(4, 4, dtype=torch.bfloat16).to_mkldnn().relu().to_dense().sum() == 16
END
export ONEDNN_MAX_CPU_ISA=AVX2
fails "$mkl2026/bin/python -B model.py" 'bf16 path needs'
doctor check --log $log
by_hand float32 'sed -i s/bfloat16/float32/ model.py'
