"""Finds and reads the text in a picture. The models come inside the rapidocr package."""

from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rapidocr import RapidOCR
from rapidocr.utils.process_img import get_rotate_crop_image

from bot.cards.cells import Cell, leading_number, levelled
from bot.cards.limits import MAX_CELLS

Pixels = NDArray[Any]

SURE = 0.9  # the least confidence in any digit of a value
POINT_HINT = 0.02  # a whole number is doubted if the model gave a point or a gap in it this much
_LINE_HEIGHT, _WIDEST_LINE = 48, 1600  # pixels, as the model reads them
_FEWEST_CELLS = 6
_SAMPLE = 20  # boxes that decide which way is up


class _Line(NamedTuple):
    text: str
    scores: list[float]  # for each character
    point_hint: float

    @property
    def score(self) -> float:
        return float(np.mean(self.scores or [0]))


def cells_in(image: Image.Image) -> list[Cell]:
    pixels, boxes = _upright(np.asarray(image.convert("L").convert("RGB")))
    if not _FEWEST_CELLS <= len(boxes) <= MAX_CELLS:
        return []
    cells = []
    for box, (left, right, y, height) in zip(boxes, levelled(boxes.astype(float)).tolist(), strict=True):
        line = _read(get_rotate_crop_image(pixels, box))
        is_sure = _is_sure(line, pixels, box)
        cells.append(Cell(line.text.strip(), left, right, y, height, line.score, is_sure))
    return cells


def _is_sure(line: _Line, pixels: Pixels, box: Pixels) -> bool:
    """Reads a number again, wider and with more margin, which shows a faint point or a clipped digit."""
    digits = [score for char, score in zip(line.text, line.scores, strict=True) if char.isdigit()]
    if not digits:
        return False
    number = leading_number(line.text)
    if number is None:
        return min(digits) >= SURE
    along = (box[1] - box[0]) / np.linalg.norm(box[1] - box[0])
    margin = 0.15 * np.linalg.norm(box[3] - box[0]) * along * [[-1], [1], [1], [-1]]
    again = _read(get_rotate_crop_image(pixels, (box + margin).astype(np.float32)), stretch=1.4)
    return (
        leading_number(again.text) == number
        and min(digits[: sum(map(str.isdigit, number))]) >= SURE
        and ("." in number or max(line.point_hint, again.point_hint) < POINT_HINT)
    )


def _upright(pixels: Pixels) -> tuple[Pixels, Pixels]:
    boxes = _boxes(pixels)
    wide, tall = np.ptp(boxes, axis=1).T
    if (tall > 1.5 * wide).sum() > (wide > 1.5 * tall).sum():
        pixels = np.ascontiguousarray(np.rot90(pixels))
        boxes = _boxes(pixels)
    crops = [get_rotate_crop_image(pixels, box) for box in boxes[:: len(boxes) // _SAMPLE + 1]]
    if sum(_read(crop[::-1, ::-1]).score - _read(crop).score for crop in crops) > 0:
        pixels = np.ascontiguousarray(pixels[::-1, ::-1])
        boxes = _boxes(pixels)
    return pixels, boxes


def _boxes(pixels: Pixels) -> Pixels:
    found = _engine()(pixels, use_cls=False, use_rec=False).boxes
    return np.zeros((0, 4, 2), np.float32) if found is None else np.asarray(found, np.float32)


def _read(crop: Pixels, stretch: float = 1) -> _Line:
    """The library's own decoding hides how sure the model was of each character."""
    model = _engine()._load_rec_model()
    width = int(np.clip(_LINE_HEIGHT * stretch * crop.shape[1] / crop.shape[0], 16, _WIDEST_LINE))
    line = cv2.resize(crop, (width, _LINE_HEIGHT), interpolation=cv2.INTER_CUBIC).astype(np.float32)
    line = (line - line.min()) / (np.ptp(line) + 1) * 2 - 1
    [chances] = model.session(line.transpose(2, 0, 1)[None])
    best, alphabet = chances.argmax(axis=1), model.postprocess_op.character
    runs = [run for run in np.split(np.arange(len(best)), np.flatnonzero(np.diff(best)) + 1) if best[run[0]]]
    text = "".join(alphabet[best[run[0]]] for run in runs)
    digits = runs[: len(text) - len(text.lstrip("0123456789"))]
    between = chances[digits[0][0] : digits[-1][0]] if digits else chances[:0]
    marks = [model.postprocess_op.dict[mark] for mark in "., "]
    return _Line(text, [float(chances[run].max()) for run in runs], float(between[:, marks].max(initial=0)))


@cache
def _engine() -> Any:
    cv2.setNumThreads(1)
    models = files("rapidocr") / "models"  # with its path given, a model is never downloaded
    return RapidOCR(
        params={
            "Global.log_level": "critical",
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "Det.limit_side_len": 32,  # pictures come at the size to read them at
            "EngineConfig.onnxruntime.intra_op_num_threads": 1,
        }
    )
