"""Pages that are drawn for one purpose."""

import cv2
import numpy as np

from logo_classifier import Lesson, Recognizer
from logo_classifier.model.marks import Model
from logo_classifier.model.teaching import teach

RED, INK = (200, 30, 40), (25, 25, 25)


def letter():
    page = np.full((1170, 828, 3), 255, np.uint8)
    words = np.random.default_rng(0).choice(
        ["the", "order", "was", "shipped", "by", "freight"], (20, 13)
    )
    for row, line in enumerate(words):
        cv2.putText(page, " ".join(line), (80, 420 + 22 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.5, INK)
    return page


def tile(page, word="Harbor", at=(80, 60), color=RED):
    x, y = at
    cv2.rectangle(page, (x, y), (x + 160, y + 70), color, -1)
    cv2.putText(page, word, (x + 22, y + 46), cv2.FONT_HERSHEY_SIMPLEX, 1.1, (255,) * 3, 2)
    return page


def recognizer_of(*pages):
    return Recognizer(teach(Model(), {"Harbor": [Lesson(page) for page in pages]})[0])


def headed(words, spaces):
    page, x = letter(), 150
    for word, space in zip(words.split(), spaces, strict=False):
        cv2.putText(page, word, (x, 70), cv2.FONT_HERSHEY_SIMPLEX, 0.75, INK, 2, cv2.LINE_AA)
        x += cv2.getTextSize(word, cv2.FONT_HERSHEY_SIMPLEX, 0.75, 2)[0][0] + space
    return page
