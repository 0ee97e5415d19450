"""The optimisation loop that the teacher and the student share."""

import logging
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from hackles.clock import SYSTEM_CLOCK

log = logging.getLogger(__name__)
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHECKPOINT_SECONDS = 600


def half_precision() -> torch.autocast:
    return torch.autocast(DEVICE.type, torch.bfloat16)


def fit(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    steps: int,
    loss_at: Callable[[int], Tensor],
    checkpoint: Path,
    report: Callable[[], str],
) -> None:
    """Warm up, then decay the learning rate to zero. Resumes from `checkpoint` if it exists."""
    peaks = [group["lr"] for group in optimizer.param_groups]
    start = 0
    if checkpoint.exists():
        weights, moments, start = torch.load(checkpoint, map_location=DEVICE)
        model.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    saved = SYSTEM_CLOCK.monotonic()
    for step in range(start, steps):
        model.train()
        for group, peak in zip(optimizer.param_groups, peaks, strict=True):
            group["lr"] = peak * min((step + 1) / (0.05 * steps), (steps - step) / (0.95 * steps))
        with half_precision():
            loss = loss_at(step)
        torch.autograd.backward(loss)
        optimizer.step()
        optimizer.zero_grad()
        if step % 50 == 0:
            log.info("step %d of %d: loss %.4f", step, steps, loss.item())
        if step == steps - 1 or SYSTEM_CLOCK.monotonic() - saved > CHECKPOINT_SECONDS:
            partial = checkpoint.with_suffix(".partial")
            torch.save((model.state_dict(), optimizer.state_dict(), step + 1), partial)
            partial.replace(checkpoint)
            log.info("step %d of %d: %s", step + 1, steps, report())
            saved = SYSTEM_CLOCK.monotonic()
