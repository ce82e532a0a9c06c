"""Gives FBX curves a key a frame.

Blender's importer joins keys with straight lines, and turns the short way between them, so it loses
the easing, the steps and any turn of over 180 degrees.
"""
from array import array
from typing import Any

import numpy as np
from fbx_elements import fields

# Bits of a key's flags. The first three say how it joins the next key.
CONSTANT, CUBIC = 0x2, 0x8
TAKES_NEXT_VALUE, SLOPES_ARE_GIVEN = 0x100, 0x400
WEIGHTED_OUT, WEIGHTED_IN = 0x1000000, 0x2000000
WEIGHT_UNIT = 9999
MOST_FRAMES = 10**6


def _automatic_slopes(seconds: Any, values: Any) -> Any:
    """Along the line through a key's neighbours, but never so steep as to overshoot them."""
    secants = np.diff(values) / np.diff(seconds)
    through = (values[2:] - values[:-2]) / (seconds[2:] - seconds[:-2])
    limit = 3 * np.minimum(abs(secants[1:]), abs(secants[:-1])) * (secants[1:] * secants[:-1] > 0)
    return np.pad(through.clip(-limit, limit), 1)


def _bezier(a: Any, b: Any, c: Any, d: Any, t: Any) -> Any:
    return (1 - t)**3 * a + 3 * (1 - t)**2 * t * b + 3 * (1 - t) * t**2 * c + t**3 * d


def _evaluate(seconds: Any, values: Any, flags: Any, details: Any, at: Any) -> Any:
    """`details` has, for each key, its slope out, the next key's slope in, and their weights."""
    key = (np.searchsorted(seconds, at, "right") - 1).clip(0, len(seconds) - 2)
    step, before, after = seconds[key + 1] - seconds[key], values[key], values[key + 1]
    share, flags, details = (at - seconds[key]) / step, flags[key], details[key]

    automatic = _automatic_slopes(seconds, values)
    slope_out = np.where(flags & SLOPES_ARE_GIVEN, details[:, 0], automatic[key])
    slope_in = np.where(flags & SLOPES_ARE_GIVEN, details[:, 1], automatic[key + 1])
    weights = details.view("<i2")[:, 4:6] / WEIGHT_UNIT
    weight_out = np.where(flags & WEIGHTED_OUT, weights[:, 0], 1 / 3)
    weight_in = np.where(flags & WEIGHTED_IN, weights[:, 1], 1 / 3)
    t = np.full(len(at), 0.5)
    for halving in range(2, 26):
        t += np.sign(share - _bezier(0, weight_out, 1 - weight_in, 1, t)) / 2**halving
    curved = _bezier(before, before + slope_out * weight_out * step,
                     after - slope_in * weight_in * step, after, t)

    has_stepped = np.where(flags & TAKES_NEXT_VALUE, share > 0, share >= 1)
    return np.select([flags & CONSTANT > 0, flags & CUBIC > 0],
                     [np.where(has_stepped, after, before), curved],
                     before + share * (after - before))


def resample(curve: Any, ticks: int, fps: float) -> None:
    """`curve` is an AnimationCurve element, and `ticks` the file's to a second."""
    keys = fields(curve)
    names = (b"KeyTime", b"KeyValueFloat", b"KeyAttrFlags", b"KeyAttrDataFloat", b"KeyAttrRefCount")
    if not all(name in keys for name in names):
        return
    times, values, flags, details, counts = (np.array(keys[name][0]) for name in names)
    frames = times * (fps / ticks)
    if (len(times) < 2 or counts.sum() != len(times) or np.diff(frames).min() <= 0
            or np.diff(frames).max() < 1.01 or np.ptp(frames) > MOST_FRAMES):
        return
    whole = np.arange(np.ceil(frames[0]), frames[-1])
    added = whole[~np.isin(whole, np.rint(frames[abs(frames - np.rint(frames)) < 0.01]))]
    dense = np.union1d(times, np.rint(added * (ticks / fps)).astype(np.int64))
    found = _evaluate(times / ticks, values.astype(float), flags.repeat(counts),
                      details.astype("<f4").reshape(-1, 4).repeat(counts, axis=0), dense / ticks)
    keys[b"KeyTime"][0] = array("q", dense.tolist())
    keys[b"KeyValueFloat"][0] = array("f", found.tolist())
