"""Checks real requests and their replies against a server's own OpenAPI description."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import jsonschema
import requests


class Description:
    def __init__(self, url):
        self.document, self.used = requests.get(url).json(), set()
        paths = self.document["paths"]
        self.operations = {(verb.upper(), path) for path in paths for verb in paths[path]}

    def conforms(self, content, schema):
        jsonschema.validate(content, {"components": self.document["components"]} | schema)

    def check(self, reply):
        """The reply must be as described. So must the request, if it was accepted."""
        request, url = reply.request, urlsplit(reply.request.url)
        (path,) = (
            path
            for verb, path in self.operations
            if verb == request.method and re.fullmatch(re.sub(r"{\w+}", "[^/]+", path), url.path)
        )
        self.used.add((request.method, path))
        operation = self.document["paths"][path][request.method.lower()]
        kind = reply.headers["Content-Type"].partition(";")[0]
        schema = operation["responses"][str(reply.status_code)]["content"][kind]["schema"]
        if kind == "application/json":
            self.conforms(reply.json(), schema)
        if reply.ok:
            self._check_request(request, parse_qs(url.query), operation)
        return reply

    def _check_request(self, request, query, operation):
        schemas = {one["name"]: one["schema"] for one in operation.get("parameters", [])}
        for name, values in query.items():
            typed = [json.loads(v) if re.fullmatch(r"-?\d+|true|false", v) else v for v in values]
            self.conforms(typed if "array" in str(schemas[name]) else typed[0], schemas[name])
        if kind := request.headers.get("Content-Type"):
            schema = operation["requestBody"]["content"][kind]["schema"]
            if kind == "application/json":
                self.conforms(json.loads(request.body), schema)
