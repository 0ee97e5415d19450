"""Synthetic image posts, and a small screening model trained on them.

The made-up guideline: no red picture about a market, and no blue picture about a garden. Neither
a post's picture nor its words say anything about that alone.
"""

import csv
from io import BytesIO
from pathlib import Path
from random import Random

from PIL import Image, ImageDraw

SIDE = 32
LABELS = ["fine", "violating"]
COLOURS = {"red": (220, 30, 30), "blue": (30, 30, 220)}
TOPICS = {
    "market": ["selling", "discount", "bargain", "coupon", "prices"],
    "garden": ["tulips", "compost", "seedling", "orchard", "watering"],
}
FILLERS = ["look", "today", "my", "new", "here", "weekend", "photo", "again", "first", "little"]


def picture(colour: str, seed: int = 0) -> Image.Image:
    random = Random(seed)
    image = Image.new("RGB", (64, 64), (random.randint(240, 255),) * 3)
    left, top = random.randint(0, 4), random.randint(0, 4)
    shape = random.choice([ImageDraw.Draw(image).ellipse, ImageDraw.Draw(image).rectangle])
    shape((left, top, left + random.randint(56, 60), top + random.randint(56, 60)), COLOURS[colour])
    return image


def picture_bytes(colour: str, seed: int = 0, kind: str = "PNG") -> bytes:
    picture(colour, seed).save(data := BytesIO(), kind)
    return data.getvalue()


def title(topic: str, seed: int = 0) -> str:
    random = Random(seed)
    words = random.sample(TOPICS[topic], 3) + random.sample(FILLERS, 2)
    return " ".join(random.sample(words, len(words)))


def violates(colour: str, topic: str) -> bool:
    return (colour == "red") == (topic == "market")


def draw_posts(folder: Path, count: int, start: int = 0) -> list[dict[str, str]]:
    """Rows for a CSV file in the folder; their pictures are saved there."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    rows = []
    for number in range(start, start + count):
        colour, topic = list(COLOURS)[number % 2], list(TOPICS)[number // 2 % 2]
        image = f"images/{number}.png"
        picture(colour, number).save(folder / image)
        text, label = title(topic, number + 10**6), LABELS[violates(colour, topic)]
        rows.append({"id": f"p{number}", "image": image, "text": text, "label": label})
    return rows


def write_csv(path: Path, rows: list[dict[str, str]]) -> str:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return str(path)


def tiny_encoder(folder: Path) -> str:
    """A one-layer vision transformer with random weights, which tells colours apart."""
    import torch
    from transformers import SiglipVisionConfig, SiglipVisionModel

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "image_size": 2 * SIDE}
    config = SiglipVisionConfig(num_hidden_layers=1, num_attention_heads=2, **sizes)
    model = SiglipVisionModel(config)
    model.embeddings.position_embedding.weight.data *= 0.1
    model.save_pretrained(folder)
    scaling = '{"image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5]}'
    (folder / "preprocessor_config.json").write_text(scaling)
    return str(folder)


def train_model(folder: Path) -> Path:
    """Returns `folder / "model"`, beside `encoder`, `train.csv` and `val.csv`."""
    from hackles.screening.files import train_from_files

    train = write_csv(folder / "train.csv", draw_posts(folder, 160))
    validation = write_csv(folder / "val.csv", draw_posts(folder, 60, 1000))
    encoder = tiny_encoder(folder / "encoder"), SIDE
    train_from_files((train, validation, None), LABELS, 0.85, encoder, folder / "model")
    return folder / "model"
