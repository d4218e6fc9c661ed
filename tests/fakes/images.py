"""A stand-in for OpenAI's images API and Gemini's image models, as a page of the stand-in web."""

import base64
import json
import struct
import zlib

from tests.fakes.web import Reply


def png(width, height):
    def chunk(kind, content):
        return (
            struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))
        )

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = zlib.compress((b"\0" + bytes(x % 256 for x in range(width))) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def answer(body, status=200):
    return Reply(json.dumps(body), status, {"Content-Type": "application/json"})


def openai_images(visit):
    request = json.loads(visit.body)
    if "response_format" in request:
        return answer({"error": {"message": "Unknown parameter: 'response_format'."}}, 400)
    return _in_base64(request)


def images_that_prefer_links(visit):
    request = json.loads(visit.body)
    if request.get("response_format") != "b64_json":
        return answer({"created": 1, "data": [{"url": "https://images.test/1.png"}]})
    return _in_base64(request)


def gemini_images(visit):
    ratio = json.loads(visit.body)["generationConfig"]["imageConfig"]["aspectRatio"]
    data = base64.b64encode(png(*(int(side) * 100 for side in ratio.split(":")))).decode()
    content = {"role": "model", "parts": [{"inlineData": {"mimeType": "image/png", "data": data}}]}
    return answer({"candidates": [{"content": content, "finishReason": "STOP"}]})


def _in_base64(request):
    data = base64.b64encode(png(*map(int, request["size"].split("x")))).decode()
    return answer({"created": 1, "data": [{"b64_json": data}]})
