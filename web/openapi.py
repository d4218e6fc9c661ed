"""Prints the server's OpenAPI document, from which `npm run api` makes the page's types."""

import json

from quor.server import create_app

print(json.dumps(create_app(None).openapi()))
