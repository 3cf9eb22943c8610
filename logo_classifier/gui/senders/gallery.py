"""Every sender's logo, in alphabetical order."""

import bisect
import unicodedata

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtWidgets import QListWidgetItem

from logo_classifier.gui.tiles import Tiles, mark_tile
from logo_classifier.model.marks import Mark, Model, Sender

_SIZE = QSize(132, 66)
_AT_ONCE = 40


class Gallery(Tiles):
    """Only the tiles that changed are made anew, a few at a time, so the window never pauses."""

    filled = Signal()

    def __init__(self) -> None:
        super().__init__("Senders", _SIZE)
        self._items: dict[str, tuple[object, QListWidgetItem]] = {}
        self._order: list[tuple[str, str]] = []
        self._model, self._due = Model(), list[str]()
        self._search = ""
        self._filler = QTimer(self, interval=0, singleShot=True)
        self._filler.timeout.connect(self._fill_some)

    @property
    def current(self) -> str | None:
        item = self.currentItem()
        return item.text() if item and not item.isHidden() else None

    def show_model(self, model: Model) -> None:
        self._model = model
        shown = {(name, look) for name, (look, _) in self._items.items()}
        wanted = {(name, _look(sender)) for name, sender in model.senders.items()}
        self._due = sorted({name for name, _ in shown ^ wanted}, key=_key, reverse=True)
        self._fill_some()

    def select(self, name: str) -> None:
        if name in self._items:
            self.setCurrentItem(self._items[name][1])

    def search(self, text: str) -> None:
        self._search = _folded(text.strip())
        for folded, name in self._order:
            self._items[name][1].setHidden(self._search not in folded)
        self._select_something()

    def _fill_some(self) -> None:
        for name in self._due[: -_AT_ONCE - 1 : -1]:
            self._renew(name)
        del self._due[-_AT_ONCE:]
        if self._due:
            self._filler.start()
        else:
            self._select_something()
            self.filled.emit()

    def _renew(self, name: str) -> None:
        place, selected = bisect.bisect_left(self._order, _key(name)), name == self.current
        if name in self._items:
            del self._items[name], self._order[place]
            self.takeItem(place)
        if sender := self._model.senders.get(name):
            tile = mark_tile(_main_mark(sender), _SIZE)
            self._items[name] = _look(sender), (item := self.tile(name, tile))
            self._order.insert(place, _key(name))
            self.insertItem(place, item)
            item.setHidden(self._search not in _folded(name))
            if selected:
                self.select(name)

    def _select_something(self) -> None:
        if self.current is None:
            shown = (name for folded, name in self._order if self._search in folded)
            self.setCurrentRow(-1)
            self.select(next(shown, ""))


def _main_mark(sender: Sender) -> Mark:
    return max(sender.marks, key=lambda mark: len(mark.examples))


def _look(sender: Sender) -> object:
    """Changes when its tile does. An example's id stands for its pixels."""
    mark = _main_mark(sender)
    return mark.examples, mark.specimens.box.tobytes()


def _key(name: str) -> tuple[str, str]:
    return _folded(name), name


def _folded(text: str) -> str:
    """Without case or accents, so that "muller" finds Müller."""
    parts = unicodedata.normalize("NFKD", text.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))
