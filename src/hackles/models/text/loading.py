"""Loads a text model on the CPU or a GPU. Torch is imported only if the model needs it."""

from pathlib import Path

from hackles.models.text import bundle, devices
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.scorer import Scorer
from hackles.schemas.errors import HacklesError


def load_scorer(model: str | None = None, device: str = "auto") -> Scorer:
    """`model` is a folder or a Hugging Face id; `device` is `auto`, `cpu` or `cuda`."""
    folder = bundle.SHIPPED if model is None else Path(model).expanduser()
    device = devices.choose(device)
    if model is not None and not (folder / bundle.CARD).is_file():
        devices.require_extra("gpu", "A Hugging Face model")
        from hackles.models.text.hub import HubNetwork

        return Scorer(HubNetwork(str(folder) if folder.is_dir() else model, device))
    for name in (bundle.GRAPH, bundle.ENCODER, bundle.TABLE, bundle.PIECES):
        if not (folder / name).is_file():
            raise HacklesError(f"The model in {folder} lacks {name}.")
    if device == "cuda":
        from hackles.models.text.gpu import GpuNetwork

        return Scorer(GpuNetwork(folder, device))
    return Scorer(CpuNetwork(folder))
