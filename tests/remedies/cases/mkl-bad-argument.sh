cat >fit.py <<'END'
import torch
x = torch.tensor([0, 1, torch.nan, 3]).double()
line = torch.linalg.lstsq(torch.stack([x, x**0], 1), (2 * x + 1)[:, None], driver="gelsd").solution
assert line.flatten().round().tolist() == [2, 1]
END
fails "$mkl2026/bin/python -B fit.py" 'was incorrect on entry to DGELSD'
doctor check --log $log
by_hand 'Remove NaN and infinity' "sed -i '/^x = /a x = x[x.isfinite()]' fit.py"
