"""Which processor runs the model."""

import ctypes
import logging
import os
import sys
from importlib.util import find_spec

from hackles.schemas.errors import HacklesError

log = logging.getLogger(__name__)
_EXTRAS = {"gpu": ("torch", "transformers"), "train": ("torch", "transformers", "onnx", "sklearn")}
_EXTRAS["screen"] = _EXTRAS["train"]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def choose(device: str) -> str:
    if device == "cpu" or (device == "auto" and not (_has("gpu") and _has_driver())):
        return "cpu"
    require_extra("gpu", "Scoring on a GPU")
    if not (problem := _gpu_problem()):
        return "cuda"
    if device == "cuda":
        raise HacklesError(f"{problem} Leave out --device, or use --device cpu.")
    log.info("Scoring on the CPU. %s", problem)
    return "cpu"


def _gpu_problem() -> str:
    """Torch calls a GPU available even if it was built without code for that GPU."""
    import torch

    if not torch.cuda.is_available():
        return "No CUDA device is available."
    try:
        ones = torch.ones(2, 2, dtype=torch.float16, device="cuda")
        (ones @ ones).sum().item()
    except RuntimeError as error:
        return f"The installed torch cannot use this GPU: {str(error).splitlines()[0]}."
    return ""


def require_extra(extra: str, purpose: str) -> None:
    if not _has(extra):
        raise HacklesError(
            f"{purpose} needs {', '.join(_EXTRAS[extra])}. "
            f"In Hackles's folder, run: pip install '.[{extra}]'"
        )


def _has(extra: str) -> bool:
    return all(map(find_spec, _EXTRAS[extra]))


def _has_driver() -> bool:
    """Asking torch takes seconds, which a machine without a GPU should not pay."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True
