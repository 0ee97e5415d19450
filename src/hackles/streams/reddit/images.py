"""Where Reddit's JSON says that a post's image is."""

import re
from typing import Any

IMAGE_HOSTS = (
    "i.redd.it",
    "preview.redd.it",
    "external-preview.redd.it",
    "i.redditmedia.com",
    "g.redditmedia.com",
    "a.thumbs.redditmedia.com",
    "b.thumbs.redditmedia.com",
    "i.reddituploads.com",
)
_ADDRESS = re.compile(r"https?://[!-~]{1,2000}")
_PICTURE = re.compile(r"[^?#]*\.(jpe?g|png|webp|gif)([?#].*)?", re.I)


def image_of(post: dict[str, Any]) -> str:
    """The address of its first image, on any host; empty if it has none."""
    return _own_image(post) or _own_image(_dig(post, "crosspost_parent_list", 0))


def _own_image(post: Any) -> str:
    first = _dig(post, "gallery_data", "items", 0, "media_id")
    url = _dig(post, "url_overridden_by_dest") or _dig(post, "url")
    direct = isinstance(url, str) and _PICTURE.fullmatch(url[:2100]) and url
    pictured = direct or _dig(post, "post_hint") == "image"
    for address in (
        _dig(post, "media_metadata", first, "s", "u"),
        _dig(post, "media_metadata", first, "s", "gif"),
        direct and direct.startswith("https://i.redd.it/") and direct,
        # Reddit's own copy spares a request to a stranger's host.
        pictured and _dig(post, "preview", "images", 0, "source", "url"),
        pictured and url,
    ):
        if isinstance(address, str) and _ADDRESS.fullmatch(address):
            return address.replace("&amp;", "&")
    return ""


def _dig(value: Any, *path: Any) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
