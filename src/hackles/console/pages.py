"""Serves the one HTML page, and the scripts and styles that draw everything in it."""

import hashlib
from pathlib import Path
from string import Template

from litestar import Response, Router, route
from litestar.params import FromPath

from hackles.web.application import refusal

STATIC = Path(__file__).parent / "static"
PAGES = ["/", "/queue", "/tone", "/health", "/review", "/practice"]
PAGES += ["/thread/{id:str}", "/review/{id:str}"]
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_LINKS = {".js": "modulepreload", ".css": "stylesheet"}


def pages_router() -> Router:
    """The files' address holds their digest, so a browser can keep them until they change."""
    paths = sorted(path for path in STATIC.rglob("*") if path.suffix in _TYPES)
    files = {path.relative_to(STATIC).as_posix(): path.read_bytes() for path in paths}
    static = f"/static/{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
    links = [
        f'<link rel="{kind}" href="{static}/{name}">'
        for name in files
        if (kind := _LINKS.get(Path(name).suffix))
    ]
    index = Template((STATIC / "index.html").read_text("utf-8"))
    html = index.substitute(static=static, links="\n  ".join(links))

    @route(PAGES, http_method=["GET", "HEAD"], media_type="text/html")
    async def page() -> str:
        return html

    @route(f"{static}/{{name:path}}", http_method=["GET", "HEAD"])
    async def file(name: FromPath[Path]) -> Response[bytes]:
        if not (content := files.get(name.as_posix().lstrip("/"))):
            raise refusal(404, "There is no such file.")
        kept = {"Cache-Control": "private, max-age=31536000, immutable"}
        return Response(content, media_type=_TYPES[name.suffix], headers=kept)

    return Router("/", route_handlers=[page, file], include_in_schema=False)
