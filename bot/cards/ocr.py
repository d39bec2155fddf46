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

SURE = 0.9  # the least confidence in any digit of a range or a date
FAIR, VERY_SURE = 0.8, 0.99  # and of a value, in the worse and in the better of two readings that agree
POINT_HINT = 0.02  # the model's chance of a point, above which a whole number is doubted
POINT_GAP, GAP_BESIDE_A_ONE = 0.36, 0.08  # of the digits' height: room for a point that has faded
_LINE_HEIGHT, _WIDEST_LINE = 48, 1600  # pixels, as the model reads them
_FEWEST_CELLS, _NARROWEST_PAGE = 6, 100
_SAMPLE = 20  # boxes that decide which way is up
_GRAIN = 0.8  # pixels; the second reading of a number smooths away finer noise


class _Line(NamedTuple):
    text: str
    scores: list[float]  # for each character
    starts: list[float]  # where each character is, as a share of the line
    may_lack_a_point: bool  # the line opens with digits that may have had one between them

    @property
    def score(self) -> float:
        return float(np.mean(self.scores or [0]))

    @property
    def clear_characters(self) -> int:
        """Tamil and Marathi get a middling `score` either way up, but hardly any of these."""
        return sum(score > 0.95 for score in self.scores)

    def weakest_digit(self, number: str | None = None) -> float:
        """Of the number that opens the line, or else of the whole line."""
        digits = [score for char, score in zip(self.text, self.scores, strict=True) if char.isdigit()]
        return min(digits[: sum(map(str.isdigit, number or self.text))], default=0)


def cells_in(image: Image.Image) -> list[Cell]:
    if min(image.size) < _NARROWEST_PAGE:
        return []
    pixels, boxes = _upright(np.asarray(image.convert("L").convert("RGB")))
    if not _FEWEST_CELLS <= len(boxes) <= MAX_CELLS:
        return []
    cells, smoothed = [], cv2.GaussianBlur(pixels, (0, 0), _GRAIN)
    for box, (left, right, y, height) in zip(boxes, levelled(boxes.astype(float)).tolist(), strict=True):
        line = _read(get_rotate_crop_image(pixels, box))
        is_sure = _is_sure(line, smoothed, box)
        cells.append(Cell(line.text.strip(), left, right, y, height, line.score, is_sure))
    return cells


def _is_sure(line: _Line, smoothed: Pixels, box: Pixels) -> bool:
    """Reads a number again, with less noise, less of the table's rules and more room for a clipped digit.

    Neither reading is enough alone: where a thin stroke has faded, the model is fairly sure that 4 is 1.
    """
    number = leading_number(line.text)
    if number is None:
        return line.weakest_digit() >= SURE
    along, down = box[1] - box[0], box[3] - box[0]
    inner = box + down * [[0.07], [0.07], [-0.07], [-0.07]]
    margin = 0.1 * np.linalg.norm(down) / np.linalg.norm(along)
    end = line.text.replace(",", ".").find(number) + len(number)
    # A unit in Tamil or Marathi would blur the second reading, so a third stops at the space.
    has_unit = line.text[end : end + 1] == " " and line.text[end:].strip()
    cuts = [margin, (line.starts[end] + line.starts[end + 1]) / 2 - 1] if has_unit else [margin]
    crops = ((inner + along * [[-margin], [cut], [cut], [-margin]]).astype(np.float32) for cut in cuts)
    rereads = (_read(get_rotate_crop_image(smoothed, crop), stretch=1.15) for crop in crops)
    return any(_agree(number, line, again) for again in rereads)


def _agree(number: str, *lines: _Line) -> bool:
    scores = [line.weakest_digit(number) for line in lines]
    return (
        all(leading_number(line.text) == number for line in lines)
        and (min(scores) >= FAIR and max(scores) >= VERY_SURE)
        and ("." in number or not any(line.may_lack_a_point for line in lines))
    )


def _upright(pixels: Pixels) -> tuple[Pixels, Pixels]:
    boxes = _boxes(pixels)
    wide, tall = np.ptp(boxes, axis=1).T
    if (tall > 1.5 * wide).sum() > (wide > 1.5 * tall).sum():
        pixels = np.ascontiguousarray(np.rot90(pixels))
        boxes = _boxes(pixels)
    crops = [get_rotate_crop_image(pixels, box) for box in boxes[:: len(boxes) // _SAMPLE + 1]]
    if sum(_read(crop[::-1, ::-1]).clear_characters - _read(crop).clear_characters for crop in crops) > 0:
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
    scores, starts = [float(chances[run].max()) for run in runs], [run[0] / len(best) for run in runs]
    digits = len(text) - len(text.lstrip("0123456789"))
    if digits < 2:
        return _Line(text, scores, starts, False)
    marks = [model.postprocess_op.dict[mark] for mark in ".,"]
    hint = chances[runs[0][0] : runs[digits - 1][0], marks].max()
    step = width / len(best)
    gap = _widest_gap(line[:, int(runs[0][0] * step) : int((runs[digits - 1][-1] + 1) * step), 0]) / stretch
    room = POINT_GAP + GAP_BESIDE_A_ONE * min(text[:digits].count("1"), 2)
    return _Line(text, scores, starts, bool(hint > POINT_HINT or gap > room))


def _widest_gap(digits: Pixels) -> float:
    """The widest blank between digits, as a share of their height."""
    ink = digits < (digits.min() + np.quantile(digits, 0.8)) / 2
    blank_rows, middle = np.flatnonzero(~ink.any(axis=1)), len(ink) // 2
    top = blank_rows[blank_rows < middle].max(initial=-1) + 1
    bottom = blank_rows[blank_rows >= middle].min(initial=len(ink))
    inked = np.flatnonzero(ink[top:bottom].any(axis=0))
    return float((np.diff(inked).max(initial=1) - 1) / max(bottom - top, 1))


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
