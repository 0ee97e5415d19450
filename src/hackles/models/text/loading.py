"""Loads a text model on the CPU or a GPU. Torch is imported only if the model needs it."""

from pathlib import Path

from hackles.models.text import bundle, devices
from hackles.models.text.card import CARD, SHIPPED
from hackles.models.text.cpu import CpuNetwork
from hackles.models.text.scorer import Network, Scorer
from hackles.schemas.errors import HacklesError


def load_scorer(model: str | None = None, device: str = "auto") -> Scorer:
    """`model` is a folder or a Hugging Face id; `device` is `auto`, `cpu` or `cuda`."""
    device = devices.choose(device)
    custom = None if model is None else _load_custom(model, device)
    return Scorer(_load_folder(SHIPPED, device), custom)


def _load_custom(model: str, device: str) -> Network:
    folder = Path(model).expanduser()
    if (folder / CARD).is_file():
        return _load_folder(folder, device)
    devices.require_extra("gpu", "A Hugging Face model")
    from hackles.models.text.hub import HubNetwork

    return HubNetwork(str(folder) if folder.is_dir() else model, device)


def _load_folder(folder: Path, device: str) -> Network:
    for name in (bundle.GRAPH, bundle.ENCODER, bundle.TABLE, bundle.PIECES):
        if not (folder / name).is_file():
            raise HacklesError(f"The model in {folder} lacks {name}.")
    if device == "cuda":
        from hackles.models.text.gpu import GpuNetwork

        return GpuNetwork(folder, device)
    return CpuNetwork(folder)
