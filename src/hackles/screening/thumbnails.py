"""Hackles's own copies of a picture, which hold its pixels and nothing else."""

from io import BytesIO

from PIL import Image

from hackles.screening.model.pictures import open_picture

LONGEST_SIDE = 1024
BLURRED_SIDE = 8


def downscale(data: bytes) -> Image.Image:
    """Raises `BadRecordError` for anything but an image within the limits."""
    picture = open_picture(data, LONGEST_SIDE // 2)
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.HAMMING)
    return picture


def jpeg(picture: Image.Image) -> bytes:
    picture.info.clear()  # Pillow would carry a comment over
    picture.save(out := BytesIO(), "JPEG", quality=85)
    return out.getvalue()


def blurred(picture: Image.Image) -> bytes:
    """So few pixels that no client can show more than the colours."""
    return jpeg(picture.resize((BLURRED_SIDE, BLURRED_SIDE), Image.Resampling.BOX))
