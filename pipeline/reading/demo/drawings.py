"""Drawn photos of the demo's scenes. Colours and positions vary, so that no two are alike."""

from collections.abc import Callable
from random import Random

from PIL import Image, ImageColor, ImageDraw

WIDTH, HEIGHT = 160, 128


class Canvas:
    def __init__(self, random: Random) -> None:
        self.picture = Image.new("RGB", (WIDTH, HEIGHT))
        self.between = random.randint
        self._pen = ImageDraw.Draw(self.picture)

    def _tint(self, colour: str) -> tuple[int, ...]:
        return tuple(min(255, max(0, level + self.between(-20, 20))) for level in ImageColor.getrgb(colour))

    def box(self, colour: str, x: int, y: int, width: int, height: int) -> None:
        self._pen.rectangle((x, y, x + width, y + height), self._tint(colour))

    def disc(self, colour: str, x: int, y: int, radius: int) -> None:
        self._pen.circle((x, y), radius, self._tint(colour))

    def peak(self, colour: str, x: int, y: int, half_width: int, height: int) -> None:
        self._pen.polygon([(x, y), (x - half_width, y + height), (x + half_width, y + height)], self._tint(colour))

    def landscape(self, sky: str, ground: str) -> int:
        """Returns the horizon's height."""
        horizon = self.between(64, 88)
        self.box(sky, 0, 0, WIDTH, horizon)
        self.box(ground, 0, horizon, WIDTH, HEIGHT)
        return horizon

    def spread(self, fewest: int, most: int) -> list[int]:
        """Places across the picture, roughly evenly."""
        count = self.between(fewest, most)
        return [WIDTH * (2 * index + 1) // (2 * count) + self.between(-8, 8) for index in range(count)]


def boats(canvas: Canvas) -> None:
    horizon = canvas.landscape("lightskyblue", "navy")
    for x in canvas.spread(2, 3):
        y = horizon + canvas.between(4, 24)
        canvas.peak("white", x, y - 46, 15, 44)
        canvas.box("saddlebrown", x - 19, y, 38, 8)


def mountains(canvas: Canvas) -> None:
    horizon = canvas.landscape("lavender", "snow")
    for x in canvas.spread(2, 4):
        top = canvas.between(8, 36)
        canvas.peak("dimgray", x, top, 45, horizon + 16 - top)
        canvas.peak("white", x, top, 11, 18)


def forest(canvas: Canvas) -> None:
    horizon = canvas.landscape("palegreen", "olivedrab")
    for x in canvas.spread(5, 8):
        y = horizon + canvas.between(0, 24)
        canvas.box("saddlebrown", x - 2, y, 4, 14)
        for tier in range(3):
            canvas.peak("darkgreen", x, y - 24 - 13 * tier, 15 - 3 * tier, 24)


def towers(canvas: Canvas) -> None:
    canvas.landscape("midnightblue", "black")
    for x in canvas.spread(3, 5):
        top = canvas.between(10, 56)
        canvas.box("slategray", x - 13, top, 26, HEIGHT)
        for y in range(top + 5, HEIGHT, 11):
            for left in (x - 9, x + 3):
                canvas.box("yellow", left, y, 5, 5)


def balloons(canvas: Canvas) -> None:
    canvas.landscape("skyblue", "skyblue")
    for x in canvas.spread(2, 4):
        y, radius = canvas.between(26, 76), canvas.between(14, 22)
        canvas.box("black", x, y, 1, radius + 12)
        canvas.disc(("red", "orange", "magenta")[canvas.between(0, 2)], x, y, radius)
        canvas.box("sienna", x - 4, y + radius + 10, 8, 7)


def chessboard(canvas: Canvas) -> None:
    side, shift = canvas.between(15, 24), canvas.between(0, 14)
    for row in range(HEIGHT // side + 2):
        for column in range(WIDTH // side + 2):
            colour = "ivory" if (row + column) % 2 else "black"
            canvas.box(colour, column * side - shift, row * side - shift, side, side)


def train(canvas: Canvas) -> None:
    horizon = canvas.landscape("wheat", "goldenrod")
    canvas.box("black", 0, horizon + 12, WIDTH, 2)
    for x in range(canvas.between(-20, 10), WIDTH, 52):
        canvas.box("firebrick", x, horizon - 26, 47, 30)
        for offset in (10, 36):
            canvas.box("white", x + offset - 6, horizon - 20, 12, 9)
            canvas.disc("black", x + offset, horizon + 6, 6)


def flowers(canvas: Canvas) -> None:
    canvas.landscape("forestgreen", "forestgreen")
    for _ in range(canvas.between(12, 20)):
        x, y = canvas.between(0, WIDTH), canvas.between(0, HEIGHT)
        for right, down in ((0, -7), (7, -2), (4, 6), (-4, 6), (-7, -2)):
            canvas.disc("hotpink", x + right, y + down, 4)
        canvas.disc("gold", x, y, 3)


def draw(scene: Callable[[Canvas], None], random: Random) -> Image.Image:
    canvas = Canvas(random)
    scene(canvas)
    return canvas.picture
