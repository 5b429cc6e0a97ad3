"""`limbs` against the same search with OpenCV's or SciPy's convolutions.

Like `limbs`, the peers prepare their masks and the masks' spectra before the clock starts, and use every core. Their
scores and candidates must agree with ours.
"""

import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.fft
from row import Peer, Row, timed

Array = np.ndarray[Any, Any]
# Takes the padded channels, and gives a function from a filter's number to each channel's response.
Convolution = Callable[[list[Array]], Callable[[int], list[Array]]]

MASK = 22
THRESHOLD = 16
RADIUS = MASK
MARGIN = RADIUS + round(0.45 * MASK)


@dataclass(frozen=True)
class Filter:
    weights: Array
    side: tuple[int, int]
    reach: int


def make_filter(angle: float, length: float) -> Filter:
    radius = int(length / 2)
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    along = (x * np.cos(angle) + y * np.sin(angle)) / (length / 2)
    across = (y * np.cos(angle) - x * np.sin(angle)) / (13 / 22 * length / 2)
    weights = across * np.exp(-(along**2) - 4.5 * across**2) * (along**2 + across**2 < 1)
    width = 0.45 * length
    side = (round(-np.sin(angle) * width / 2), round(np.cos(angle) * width / 2))
    return Filter((weights / weights[weights > 0].sum()).astype(np.float32), side, round(width))


FILTERS = [make_filter(np.pi * turn / 12, MASK * 2 ** (scale / 2 - 1)) for scale in range(5) for turn in range(12)]


def centred_masks(shape: tuple[int, int]) -> list[Array]:
    """Each mask mirrored about the origin of a periodic plane, so that a product of spectra correlates."""
    planes = []
    for each in FILTERS:
        size = len(each.weights)
        plane = np.zeros(shape, np.float32)
        plane[:size, :size] = each.weights[::-1, ::-1]
        planes.append(np.roll(plane, (-(size // 2), -(size // 2)), (0, 1)))
    return planes


def opencv_filter(channels: list[Array]) -> Callable[[int], list[Array]]:
    return lambda number: [cv2.filter2D(channel, -1, FILTERS[number].weights) for channel in channels]


def opencv_dft(masks: list[Array], channels: list[Array]) -> Callable[[int], list[Array]]:
    spectra = [cv2.dft(channel) for channel in channels]
    return lambda number: [
        cv2.idft(cv2.mulSpectrums(spectrum, masks[number], 0), flags=cv2.DFT_REAL_OUTPUT) for spectrum in spectra
    ]


def scipy_fft(masks: list[Array], channels: list[Array]) -> Callable[[int], list[Array]]:
    spectra = [scipy.fft.rfft2(channel) for channel in channels]
    return lambda number: [
        scipy.fft.irfft2(spectrum * masks[number], channels[0].shape, overwrite_x=True) for spectrum in spectra
    ]


def search(picture: Array, shape: tuple[int, int], convolution: Convolution) -> tuple[Array, set[tuple[int, int]]]:
    """Each pixel's best score, and the places of the local maxima."""
    height, width = picture.shape[:2]
    padded = cv2.copyMakeBorder(
        picture, MARGIN, shape[0] - height - MARGIN, MARGIN, shape[1] - width - MARGIN, cv2.BORDER_REPLICATE
    )
    respond = convolution(list(cv2.split(padded.astype(np.float32))))

    def best_of(numbers: range) -> tuple[Array, Array]:
        best = np.zeros((height, width), np.float32)
        chosen = np.zeros((height, width), np.uint8)
        for number in numbers:
            dx, dy = FILTERS[number].side
            score = np.zeros_like(best)
            for response in respond(number):
                left = response[MARGIN - dy :, MARGIN - dx :][:height, :width]
                right = -response[MARGIN + dy :, MARGIN + dx :][:height, :width]
                score += np.maximum(cv2.max(cv2.min(left, right), -cv2.max(left, right)), 0)
            chosen[score > best] = number
            best = cv2.max(best, score)
        return best / 3, chosen

    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as pool:
        (best, chosen), *others = pool.map(best_of, [range(core, len(FILTERS), cores) for core in range(cores)])
    for score, numbers in others:
        chosen = np.where(score > best, numbers, chosen)
        best = np.maximum(best, score)
    maxima = np.zeros((height, width), bool)
    for scale in range(5):
        window = np.ones((2 * FILTERS[12 * scale].reach + 1,) * 2, np.uint8)
        maxima |= (chosen // 12 == scale) & (best == cv2.dilate(best, window))
    return best, {(int(x), int(y)) for y, x in np.argwhere(maxima & (best >= THRESHOLD))}


def rows(folder: Path, build: Path) -> list[Row]:
    file, scores, candidates = (folder / f"limbs.{extension}" for extension in ("png", "bin", "csv"))
    program = build / "paretune-limbs"
    # No candidate reaches this threshold, so none is drawn.
    subprocess.run([program, "--threshold", "255", "-o", file], check=True, capture_output=True)
    subprocess.run([program, file, "--scores", scores, "--candidates", candidates], check=True, capture_output=True)
    picture = np.asarray(cv2.imread(str(file)))
    height, width = picture.shape[:2]
    places = {(int(x), int(y)) for x, y in np.loadtxt(candidates, delimiter=",", skiprows=1, usecols=(0, 1))}

    shape = (cv2.getOptimalDFTSize(height + 2 * MARGIN), cv2.getOptimalDFTSize(width + 2 * MARGIN))
    masks = centred_masks(shape)
    convolutions: dict[str, Convolution] = {
        "OpenCV filter2D": opencv_filter,
        "OpenCV dft": partial(opencv_dft, [cv2.dft(mask, flags=cv2.DFT_SCALE) for mask in masks]),
        "SciPy fft": partial(scipy_fft, [scipy.fft.rfft2(mask) for mask in masks]),
    }
    peers = []
    for name, convolution in convolutions.items():
        best, maxima = search(picture, shape, convolution)
        assert np.abs(best.ravel() - np.fromfile(scores, np.float32)).max() < 0.01 and maxima == places, name
        peers.append(Peer(name, timed(partial(search, picture, shape, convolution))))
    return [Row(f"{width} x {height}, mask {MASK}", ["--dataset", str(file)], peers, budget=20)]
