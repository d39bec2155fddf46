"""Seeded soil cards, printed with typst and then spoilt as a cheap phone would spoil them."""

import json
import random
from importlib.resources import files
from io import BytesIO
from pathlib import Path

import cv2
import numpy as np
import typst
from msgspec import Struct
from PIL import Image, ImageFilter

from advisory.card import PARAMETERS, Parameter
from bot.pictures.press import FONT_PACKAGES

LANGUAGES = ("en", "ta", "mr")
DIGITS = {"ascii": "0123456789", "devanagari": "०१२३४५६७८९", "tamil": "௦௧௨௩௪௫௬௭௮௯"}
SYMBOLS = ("pH", "EC", "OC", "N", "P", "K", "S", "Zn", "B", "Fe", "Mn", "Cu")
SPANS = ((5, 9), (0.05, 2.5), (0.1, 1.2), (90, 600), (4, 80), (90, 700),
         (3, 45), (0.2, 3), (0.1, 2), (0.7, 30), (1, 25), (0.2, 5))  # fmt: skip
RANGES = ("6.5-7.5", "0-1", "0.51-0.75", "280-560", "23-57", "145-337",
          "> 10", "> 0.6", "> 0.5", "> 4.5", "> 2.0", "> 0.2")  # fmt: skip
WORDS = {
    "en": {
        "names": "pH|EC|Organic Carbon|Available Nitrogen|Available Phosphorus|Available Potassium|"
        "Available Sulphur|Available Zinc|Available Boron|Available Iron|"
        "Available Manganese|Available Copper",
        "head": "Soil Health Card|Farmer|Survey No.|Sample date|Farm size|Mobile",
        "columns": "No.|Parameter|Test Value|Unit|Rating|Normal Level",
        "ratings": "Low|Medium|High",
        "per_hectare": "kg/ha",
    },
    "ta": {
        "names": "கார அமில நிலை|மின் கடத்தும் திறன்|அங்கக கரிமம்|தழைச்சத்து|மணிச்சத்து|சாம்பல் சத்து|"
        "கந்தகம்|துத்தநாகம்|போரான்|இரும்பு|மாங்கனீசு|தாமிரம்",
        "head": "மண் வள அட்டை|விவசாயி|புல எண்|மாதிரி நாள்|பரப்பு|கைபேசி",
        "columns": "எண்|அளவுரு|மதிப்பு|அலகு|தரம்|இயல்பு நிலை",
        "ratings": "குறைவு|நடுத்தரம்|அதிகம்",
        "per_hectare": "கிலோ/எக்டர்",
    },
    "mr": {
        "names": "सामू|क्षारता|सेंद्रिय कर्ब|उपलब्ध नत्र|उपलब्ध स्फुरद|उपलब्ध पालाश|गंधक|जस्त|बोरॉन|लोह|मंगल|तांबे",
        "head": "जमीन आरोग्य पत्रिका|शेतकरी|गट क्रमांक|नमुना दिनांक|क्षेत्र|मोबाईल",
        "columns": "क्र.|घटक|वाचन|एकक|शेरा|सर्वसाधारण पातळी",
        "ratings": "कमी|मध्यम|जास्त",
        "per_hectare": "किलो/हेक्टर",
    },
}


class Printed(Struct, frozen=True):
    pdf: bytes
    page: Image.Image
    values: dict[Parameter, float]


def printed(seed: int, layout: str, language: str, digits: str = "ascii") -> Printed:
    """Half of the Tamil and Marathi cards have no Latin symbol beside a label, nor a Latin kg/ha."""
    rng = random.Random(seed)
    words = {key: text.split("|") for key, text in WORDS[language].items()}
    has_symbols = language == "en" or seed % 2 == 0
    per_hectare = "kg/ha" if has_symbols else words["per_hectare"][0]
    units = ["", "dS/m", "%", *[per_hectare] * 3, *["ppm"] * 6]
    script = str.maketrans(DIGITS["ascii"], DIGITS[digits])
    values, rows = {}, []
    for at, parameter in enumerate(PARAMETERS):
        low, high = SPANS[at]
        value = f"{rng.uniform(low, high):.{rng.choice((0, 1, 2)) if high > 50 else rng.choice((1, 2, 2))}f}"
        rating = words["ratings"][int(2.99 * (float(value) - low) / (high - low))]
        if at > 2 and rng.random() < 0.08:
            value, rating = rng.choice(("--", "")), ""
        else:
            values[parameter] = float(value)
        name = words["names"][at]
        rows.append({
            "number": str(at + 1).translate(script),
            "label": f"{name} ({SYMBOLS[at]})" if has_symbols and name != SYMBOLS[at] else name,
            "value": value.translate(script),
            "unit": units[at],
            "rating": rating,
            "normal": RANGES[at].translate(script),
        })  # fmt: skip
    head = [
        str(rng.randrange(1000, 9999)),
        f"{rng.randrange(1, 400)}/{rng.randrange(1, 9)}",
        f"{rng.randrange(1, 29):02}-{rng.randrange(1, 13):02}-2024",
        f"{rng.uniform(0.4, 4):.2f}",
        f"9{rng.randrange(100)}XXXXX{rng.randrange(100)}",
    ]
    card = {**words, "layout": layout, "rows": rows, "details": [text.translate(script) for text in head]}
    fonts = typst.Fonts(include_system_fonts=False, font_paths=[str(files(name)) for name in FONT_PACKAGES])
    press = typst.Compiler(Path(__file__).with_suffix(".typ"), font_paths=fonts)
    inputs = {"card": json.dumps(card)}
    pdf = press.compile(format="pdf", sys_inputs=inputs)
    png = press.compile(format="png", ppi=200, sys_inputs=inputs)
    assert isinstance(pdf, bytes) and isinstance(png, bytes)
    return Printed(pdf, Image.open(BytesIO(png)).convert("RGB"), values)


def photographed(page: Image.Image, seed: int, harshness: float = 1) -> bytes:
    """On a table, tilted and keystoned, under a shadow, soft and noisy, at the size that Telegram sends."""
    rng = np.random.default_rng(seed)
    scale = rng.uniform(960, 1280) / max(page.size)
    width, height = (round(side * scale) for side in page.size)
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32)
    centre, angle = corners.mean(axis=0), np.radians(rng.uniform(-6, 6))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    seen = (corners - centre) @ turn * 0.86 + centre + rng.uniform(-0.03, 0.03, (4, 2)) * (width, height)
    pixels = cv2.warpPerspective(
        np.asarray(page.resize((width, height), Image.Resampling.LANCZOS)),
        cv2.getPerspectiveTransform(corners, seen.astype(np.float32)),
        (width, height),
        borderValue=(120, 95, 70),
    )
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    towards = rng.uniform(0, 2 * np.pi)
    across = x * np.cos(towards) + y * np.sin(towards)
    shadow = rng.uniform(0.2, 0.45) / (1 + np.exp(-25 * (across - rng.uniform(-0.5, 0.5))))
    light = (0.92 - shadow - 0.08 * (x * x + y * y))[..., None] * (1, 0.97, 0.88)
    soft = Image.fromarray((pixels * light + 15).astype(np.uint8)).filter(
        ImageFilter.GaussianBlur(rng.uniform(0.6, 1.3) * harshness)
    )
    noisy = np.asarray(soft) + rng.normal(0, 5 * harshness, (height, width, 1))
    jpeg = BytesIO()
    Image.fromarray(noisy.clip(0, 255).astype(np.uint8)).save(jpeg, "JPEG", quality=int(rng.integers(35, 70)))
    return jpeg.getvalue()
