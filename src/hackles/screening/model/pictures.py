"""Bytes from a stranger in, a picture out."""

from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError

from hackles.schemas.errors import BadRecordError

LARGEST_BYTES = 20 * 2**20
MOST_PIXELS = 64_000_000
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
_TOO_MANY_PIXELS = f"The image has more than {MOST_PIXELS:,} pixels."


def open_picture(data: bytes, least_side: int | None = None) -> Image.Image:
    """The first frame as a viewer sees it: upright, in RGB, on white.

    With `least_side`, a large picture is shrunk early, which saves time and memory.
    """
    if len(data) > LARGEST_BYTES:
        raise BadRecordError(f"The image is larger than {LARGEST_BYTES >> 20} MiB.")
    try:
        image = Image.open(BytesIO(data), formats=_FORMATS)
        if image.width * image.height > MOST_PIXELS:
            raise BadRecordError(_TOO_MANY_PIXELS)
        if least_side:
            image.draft(None, (least_side, least_side))
        ImageOps.exif_transpose(image, in_place=True)
        factor = min(image.size) // (2 * least_side) if least_side else 1
        reducible = (
            factor > 1 and image.mode in ("RGB", "RGBA") and "transparency" not in image.info
        )
        return _flattened(image.reduce(factor) if reducible else image)
    except BadRecordError:
        raise
    except Image.DecompressionBombError as error:
        raise BadRecordError(_TOO_MANY_PIXELS) from error
    except UnidentifiedImageError as error:
        raise BadRecordError("The image is not a JPEG, PNG, WebP or GIF file.") from error
    except Exception as error:  # on damaged metadata, Pillow raises almost anything
        raise BadRecordError("The image is damaged.") from error


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":  # converting would clip all but the darkest greys to white
        image = image.point(lambda grey: grey / 257).convert("L")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
