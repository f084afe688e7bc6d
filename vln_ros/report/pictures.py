"""Pictures that live inside the page."""

import base64
import io

from PIL import Image

from vln_ros.core.geometry import Array


def data_uri(rgb: Array, max_pixels: int, quality: int) -> str:
    """A data URI of an [H, W, 3] uint8 image, shrunk to at most `max_pixels`."""
    image = Image.fromarray(rgb)
    scale = (max_pixels / (image.width * image.height)) ** 0.5
    image.thumbnail((max(1, image.width * scale), max(1, image.height * scale)))
    encoded = io.BytesIO()
    image.save(encoded, "WEBP", quality=quality, method=2)
    return _uri("webp", encoded.getvalue())


def jpeg_uri(jpeg: bytes) -> str:
    return _uri("jpeg", jpeg)


def _uri(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
