"""hold_pixels.py WIDTHxHEIGHT: filters raw RGB frames so that a pixel changes only when it shows.

Soft shadows alter most of a picture a little in every frame, which a GIF pays for dearly.
"""
import sys

import numpy as np

UNSEEN = 5  # of 255

width, height = map(int, sys.argv[1].split("x"))
shown = np.full((width * height, 3), -255, np.int16)
while data := sys.stdin.buffer.read(shown.size):
    frame = np.frombuffer(data, np.uint8).reshape(shown.shape)
    changed = np.abs(frame - shown).max(axis=1) > UNSEEN
    shown[changed] = frame[changed]
    sys.stdout.buffer.write(shown.astype(np.uint8).tobytes())
