"""Golden transcripts. A line starting `>` is typed, `*` is a button; `pytest --record` rewrites the rest."""

from pathlib import Path

import pytest

TRANSCRIPTS = sorted((Path(__file__).parent / "transcripts").glob("*.txt"))


@pytest.mark.parametrize("path", TRANSCRIPTS, ids=lambda path: path.stem)
def test_transcript(path, farmer, request):
    expected = path.read_text(encoding="utf-8")
    farmer = farmer(None, "sms" if "sms" in path.stem else "chat")
    lines = []
    for line in expected.splitlines():
        if line.startswith(("> ", "* ")):
            (farmer.send if line[0] == ">" else farmer.pick)(line[2:])
            lines.append(line)
            for reply in farmer.replies:
                buttons = " ".join(f"[{button.label}]" for button in reply.buttons)
                lines += [
                    *(f"    {text}".rstrip() for text in f"{reply.text}\n{buttons}".strip().splitlines()),
                    "",
                ]
    actual = "\n".join(lines)
    if request.config.getoption("--record"):
        path.write_text(actual, encoding="utf-8")
    else:
        assert actual == expected
    assert farmer.advice.plan
