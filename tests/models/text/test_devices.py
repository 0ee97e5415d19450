"""A GPU is chosen only if torch can compute on it."""

import sys
from types import SimpleNamespace

import pytest

from hackles.models.text import devices
from hackles.schemas.errors import HacklesError


def test_a_gpu_that_torch_has_no_code_for_is_not_chosen(monkeypatch):
    def ones(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available\nmore")

    cuda = SimpleNamespace(is_available=lambda: True)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda, ones=ones, float16=None))
    monkeypatch.setattr(devices, "_has", lambda extra: True)
    monkeypatch.setattr(devices, "_has_driver", lambda: True)
    assert devices.choose("auto") == "cpu"
    with pytest.raises(HacklesError, match="no kernel image"):
        devices.choose("cuda")
