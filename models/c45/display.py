"""A fitted tree for people to read: as rules, and as a drawing."""

from collections.abc import Sequence
from itertools import count
from textwrap import shorten
from xml.etree.ElementTree import Element, SubElement, tostring

from msgspec import Struct

from models.c45.tree import Label, Node, Step, Tree

MAX_DRAWN_DEPTH = 4
MAX_DRAWN_ROWS = 80
COLUMN_PX, BOX_PX, ROW_PX = 250, 150, 30
BOX_LETTERS = 24


class TreeRule(Struct, frozen=True):
    conditions: tuple[Step, ...]
    label: Label
    cases: float
    confidence: float  # the share of those cases that have the label

    @property
    def premise(self) -> str:
        return " and ".join(map(str, self.conditions))


def rules(tree: Tree) -> list[TreeRule]:
    """One for each leaf that training reached, the best supported first."""
    found = [
        TreeRule(_tightest(path), tree.label(leaf), leaf.cases, max(leaf.shares))
        for path, leaf in tree.leaves()
        if leaf.cases
    ]
    return sorted(found, key=lambda rule: -rule.cases)


def _tightest(path: Sequence[Step]) -> tuple[Step, ...]:
    """A later bound on the same side of a feature implies the earlier one."""
    return tuple({(step.feature, step.relation): step for step in path}.values())


def draw(tree: Tree, max_depth: int = MAX_DRAWN_DEPTH) -> str:
    """SVG, with the root at the left. A branch cut short shows its commonest class and an ellipsis."""
    depth = _depth_that_fits(tree, max_depth)
    svg = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "font-size": "12"})
    rows = count()

    def add(tag: str, text: str = "", **attributes: object) -> None:
        SubElement(svg, tag, {name: str(value) for name, value in attributes.items()}).text = _printable(text)

    def place(node: Node, level: int) -> float:
        x, opened = level * COLUMN_PX + 1, bool(node.children) and level < depth
        if opened:
            heights = [place(tree.nodes[child], level + 1) for child in node.children]
            y, text = (heights[0] + heights[-1]) / 2, tree.features[node.feature].name
            for step, height in zip(tree.steps(node), heights, strict=True):
                line = f"M{x + BOX_PX} {y}h8V{height}H{x + COLUMN_PX}"
                add("path", d=line, fill="none", stroke="#78866b")
                test = str(step).removeprefix(f"{text} ").removeprefix("= ")
                add(
                    "text", test[: BOX_LETTERS // 2 + 2], x=x + BOX_PX + 12, y=height - 4, fill="currentColor"
                )
        else:
            y = (next(rows) + 0.7) * ROW_PX
            text = f"{tree.label(node)} ({node.cases:,.0f}){' …' if node.children else ''}"
        fill = "#ffffff" if node.children else "#e3efd9"
        add("rect", x=x, y=y - 11, width=BOX_PX, height=22, rx=4, fill=fill, stroke="#78866b")
        add("text", shorten(text, BOX_LETTERS, placeholder="…"), x=x + 6, y=y + 4, fill="#1c2418")
        return y

    place(tree.nodes[0], 0)
    width, height = depth * COLUMN_PX + BOX_PX + 2, (next(rows) + 1) * ROW_PX
    svg.attrib |= {"viewBox": f"0 0 {width} {height}", "width": str(width), "font-family": "sans-serif"}
    return tostring(svg, encoding="unicode")


def _depth_that_fits(tree: Tree, max_depth: int) -> int:
    level, rows = [tree.nodes[0]], 1
    for depth in range(max_depth):
        rows += sum(len(node.children) - 1 for node in level if node.children)
        level = [tree.nodes[child] for node in level for child in node.children]
        if not level or (depth and rows > MAX_DRAWN_ROWS):
            return depth
    return max_depth


def _printable(text: str) -> str:
    """XML cannot hold control characters, even escaped."""
    return "".join(letter for letter in text if letter >= " ")
