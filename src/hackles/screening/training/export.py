"""An image encoder from Hugging Face, written as an int8 graph that needs no torch to run."""

import hashlib
import logging
import warnings
from inspect import signature
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from hackles.formatting import plain
from hackles.models.runtime import quantise
from hackles.schemas.errors import HacklesError
from hackles.screening.model.vision import ImageEncoder


class _ScaledEncoder(nn.Module):
    """From one picture's bytes to its vector."""

    def __init__(self, tower: Any, processing: dict[str, Any]) -> None:
        super().__init__()
        self.tower = tower
        self.mean, self.spread = (torch.tensor(processing[f"image_{k}"]) for k in ("mean", "std"))
        resizing = "interpolate_pos_encoding"
        self.options = {resizing: True} if resizing in signature(tower.forward).parameters else {}

    def forward(self, pixels: Tensor) -> Tensor:
        pixels = ((pixels / 255 - self.mean) / self.spread).permute(0, 3, 1, 2)
        found = self.tower(pixel_values=pixels, **self.options)
        if self.tower.config.model_type == "vit":  # its pooler is often left untrained
            return torch.as_tensor(found.last_hidden_state[:, 0])
        return torch.flatten(found.pooler_output, 1)


@torch.no_grad()
def export_encoder(source: str, side: int, out: Path) -> ImageEncoder:
    """`source` is a Hugging Face id or a folder."""
    pixels = torch.zeros(1, side, side, 3)
    try:
        whole = _load(source, side)
        width = whole(pixels).shape[1]
    except (OSError, ValueError, TypeError, LookupError, ImportError, RuntimeError) as error:
        raise HacklesError(
            f"{source} cannot be used as an image encoder at {side} pixels: {plain(str(error))}"
        ) from error
    with TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        exact = Path(scratch, out.name)
        torch.onnx.export(
            whole, (pixels,), exact, input_names=["pixels"], opset_version=20, dynamo=False
        )
        logging.disable(logging.WARNING)  # the quantiser's advice is for whoever wrote this
        try:
            quantise(exact, out)
        finally:
            logging.disable(logging.NOTSET)
    name = Path(source).resolve().name if Path(source).is_dir() else source
    return ImageEncoder(f"{name}@{side}px-{_digest(whole)}", side, width)


def _load(source: str, side: int) -> _ScaledEncoder:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    processing, _ = transformers.ImageProcessingMixin.get_image_processor_dict(source)
    torch.manual_seed(0)  # for any part that the checkpoint leaves out
    model = transformers.AutoModel.from_pretrained(
        source, attn_implementation="eager", dtype=torch.float32, use_safetensors=True
    )
    tower = getattr(model, "vision_model", model)
    if tower.config.model_type == "siglip_vision_model":
        _keep_nearest_positions(tower.embeddings, side)
    return _ScaledEncoder(tower, processing).eval()


def _keep_nearest_positions(embeddings: Any, side: int) -> None:
    """SigLIP's neighbouring positions are so unlike that a blend of them means nothing to it."""
    old, new = embeddings.image_size // embeddings.patch_size, side // embeddings.patch_size
    nearest = ((torch.arange(new) + 0.5) * old / new).long()
    grid = embeddings.position_embedding.weight.reshape(old, old, -1)[nearest][:, nearest]
    embeddings.position_embedding = nn.Embedding.from_pretrained(grid.flatten(0, 1))
    embeddings.position_ids = torch.arange(new * new)[None]


def _digest(whole: nn.Module) -> str:
    digest = hashlib.sha256()
    for weight in whole.state_dict().values():
        digest.update(weight.contiguous().numpy().tobytes())
    return digest.hexdigest()[:8]
