"""Blender's images as the PNG and JPEG files that a cache holds."""
import struct
import zlib
from pathlib import Path
from typing import Any, Optional

import bpy
import numpy as np

from .cache import Array

PNG_START = b"\x89PNG\r\n\x1a\n"
JPEG_START = b"\xff\xd8\xff"


def media_type(data: bytes) -> str:
    return "image/png" if data.startswith(PNG_START) else "image/jpeg"


def read_pixels(image: Any) -> Optional[Array]:
    """RGBA from 0 to 1, bottom row first; None if the image cannot be loaded."""
    width, height = image.size
    if not width * height or image.channels != 4:
        return None
    pixels = np.empty(width * height * 4, np.float32)
    image.pixels.foreach_get(pixels)
    return pixels.reshape(height, width, 4)


def encode_png(pixels: Array) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    height, width, _ = pixels.shape
    rows = np.zeros((height, 1 + 4 * width), np.uint8)  # each starts with its filter: none
    rows[:, 1:] = np.rint(255 * pixels[::-1].clip(0, 1)).reshape(height, -1)
    return (PNG_START + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0))
            + chunk(b"IDAT", zlib.compress(rows.tobytes(), 3)) + chunk(b"IEND", b""))


def _saved_bytes(image: Any) -> bytes:
    if image.is_dirty or image.source != "FILE":
        return b""
    if image.packed_file:
        return bytes(image.packed_file.data)
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    try:
        with path.open("rb") as file:
            start = file.read(len(PNG_START))
            return start + file.read() if start.startswith((PNG_START, JPEG_START)) else b""
    except OSError:
        return b""


def image_file(image: Any, is_color: bool = True) -> Optional[bytes]:
    """The image's own file if that will do, else a PNG of its pixels, unsaved paint included."""
    saved = _saved_bytes(image)
    if saved.startswith((PNG_START, JPEG_START)):
        return saved
    pixels = read_pixels(image)
    if pixels is None:
        return None
    if image.is_float and is_color:  # only then are the pixels linear
        linear = pixels[..., :3].clip(0, 1)
        pixels[..., :3] = np.where(linear < 0.0031308, 12.92 * linear,
                                   1.055 * linear**(1 / 2.4) - 0.055)
    return encode_png(pixels)
