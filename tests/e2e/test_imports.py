"""What a fresh process loads."""

import subprocess
import sys


def test_the_runner_alone_imports_no_model():
    code = "import sys, hackles.app.screening; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"PIL", "torch", "onnxruntime", "hackles.screening.job"} & set(modules)
