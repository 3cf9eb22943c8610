"""The examples on offer, by sender, each with what teaching made of it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from logo_classifier.gui.controls import as_plain_list
from logo_classifier.gui.teaching.proposal import UNNAMED, Group, Offer, Proposal
from logo_classifier.model import editing
from logo_classifier.model.lessons import Lesson
from logo_classifier.model.teaching import Unused, Used

_HELD = Qt.ItemDataRole.UserRole


def sender_of(group: Group) -> str:
    """Raises `UsageError` if what was typed cannot be a name."""
    return editing.checked_name(group.name) if group.name.strip() else UNNAMED


class OfferTree(QTreeWidget):
    def __init__(self, unnamed: str) -> None:
        super().__init__()
        as_plain_list(self, "Examples", "! Other sender")
        self.groups: dict[Group, QTreeWidgetItem] = {}
        self._unnamed = unnamed
        self._sheets = count(1)

    @property
    def group(self) -> Group | None:
        item = self.currentItem()
        return (item.parent() or item).data(0, _HELD) if item else None

    @property
    def offer(self) -> Offer | None:
        """The current example, or the first of the current sender."""
        item, group = self.currentItem(), self.group
        if item and item.parent():
            return item.data(0, _HELD)
        return group.offers[0] if group and group.offers else None

    def add(self, name: str, lessons: Sequence[Lesson]) -> None:
        """Without a name, the examples join the current sender."""
        group = next((g for g in self.groups if g.name == name), None) if name else self.group
        if group is None and (current := self.group) and not current.name and not current.offers:
            group = current
            self.rename(group, name)
        if group is None:
            self.groups[group := Group(name)] = heading = QTreeWidgetItem(self)
            heading.setData(0, _HELD, group)
            font = self.font()
            font.setBold(True)
            heading.setFont(0, font)
            heading.setFirstColumnSpanned(True)
            heading.setExpanded(True)
            self.rename(group, name)
        listed, items = {offer.lesson.name for offer in group.offers}, []
        for lesson in lessons:
            if isinstance(lesson.source, np.ndarray):
                # Reports know an example only by its name.
                lesson = replace(lesson, label=f"{lesson.label} {next(self._sheets)}")
            if lesson.name not in listed:
                group.offers.append(Offer(lesson))
                items.append(QTreeWidgetItem(self.groups[group], [Path(lesson.name).name]))
                items[-1].setData(0, _HELD, group.offers[-1])
        if self.group in (None, group):
            self.setCurrentItem(items[0] if items else self.groups[group])

    def rename(self, group: Group, name: str) -> None:
        group.name = name
        self.groups[group].setText(0, name.strip() or self._unnamed)

    def leave_out(self) -> None:
        """The current example, or all of the current sender."""
        item, group = self.currentItem(), self.group
        assert item
        assert group
        if item.parent():
            group.offers.remove(item.data(0, _HELD))
            self.groups[group].removeChild(item)
        else:
            group.offers.clear()
            item.takeChildren()
        if not group.offers and len(self.groups) > 1:
            self.takeTopLevelItem(self.indexOfTopLevelItem(self.groups.pop(group)))

    def lessons(self) -> list[tuple[str, Lesson]]:
        return [(sender_of(g), o.drawn or o.lesson) for g in self.groups for o in g.offers]

    def show_outcomes(self, proposal: Proposal) -> None:
        for item, outcome in self._outcomes(proposal):
            item.setText(1, _summary(outcome))

    def select_trouble(self, proposal: Proposal) -> None:
        """Go to the first example that was not used, which a long list would hide."""
        for item, outcome in self._outcomes(proposal):
            if isinstance(outcome, Unused):
                self.setCurrentItem(item)
                return

    def _outcomes(
        self, proposal: Proposal
    ) -> Iterator[tuple[QTreeWidgetItem, Used | Unused | None]]:
        for group, heading in self.groups.items():
            for number, offer in enumerate(group.offers):
                if item := heading.child(number):
                    yield item, proposal.outcome(sender_of(group), offer.lesson)


def _summary(outcome: Used | Unused | None) -> str:
    if isinstance(outcome, Used):
        return "✓ Found"
    return "! Other sender" if outcome and outcome.belongs_to else "✗ Not used"
