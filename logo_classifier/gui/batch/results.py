"""The table of documents, with its filters and export."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QTableView, QWidget

from logo_classifier.filing.outcomes import Action
from logo_classifier.filing.records import Record
from logo_classifier.filing.review import is_waiting, page_within, place_of
from logo_classifier.gui import prompts, theme
from logo_classifier.gui.batch.office import Office
from logo_classifier.gui.batch.thumbnails import Index, PageOf, Thumbnails
from logo_classifier.gui.controls import as_tooltip, button, column, label, row
from logo_classifier.gui.exports import export_rows
from logo_classifier.plurals import counted

_COLUMNS = {"Document": 330, "Sender": 220, "Score": 70, "Pages": 70, "Outcome": 130, "Note": 0}
_KINDS: dict[str, Callable[[Record], bool]] = {
    "All documents": lambda record: True,
    "Filed": lambda record: record.is_filed and not is_waiting(record),
    "For review": is_waiting,
    "Not filed": lambda record: not record.is_filed,
}
_NOT_FILED = {
    Action.DUPLICATE: "Filed before",
    Action.WAITING: "Being written",
    Action.LEFT: "Unreadable",
    Action.FAILED: "Failed",
}


class RecordModel(QAbstractTableModel):
    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self._thumbnails = thumbnails
        self.records: list[Record] = []
        self.is_plan = False

    def show(self, records: list[Record]) -> None:
        """Rows that only follow those shown leave the selection alone."""
        old = len(self.records)
        if len(records) >= old and all(a is b for a, b in zip(self.records, records, strict=False)):
            if len(records) > old:
                self.beginInsertRows(QModelIndex(), old, len(records) - 1)
                self.records = records
                self.endInsertRows()
            return
        self.beginResetModel()
        self.records = records
        self.endResetModel()

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.records)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(_COLUMNS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        is_title = role == Qt.ItemDataRole.DisplayRole and orientation is Qt.Orientation.Horizontal
        return list(_COLUMNS)[section] if is_title else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        record = self.records[index.row()]
        match role, list(_COLUMNS)[index.column()]:
            case Qt.ItemDataRole.DisplayRole, _:
                return self._texts(record)[index.column()]
            case Qt.ItemDataRole.ToolTipRole, _:
                places = filter(None, (record.result.file, record.destination))
                return as_tooltip("\n".join([" → ".join(map(str, places)), record.message]))
            case Qt.ItemDataRole.DecorationRole, "Document":
                thumbnails = self._thumbnails
                return thumbnails.icon(self._page(record)) if record.pages else thumbnails.empty
            case Qt.ItemDataRole.ForegroundRole, "Outcome":
                colors = theme.colors()
                settled = colors.good if record.is_filed and record.result.sender else colors.doubt
                return QColor(colors.bad if record.is_trouble else settled)
        return None

    def _page(self, record: Record) -> PageOf:
        if record.is_filed and not self.is_plan:
            return PageOf(place_of(record), page_within(record) or 1)
        return PageOf(Path(record.result.file or ""), record.result.page or 1)

    def _texts(self, record: Record) -> tuple[str, ...]:
        result = record.result
        done = "To be filed" if self.is_plan else "Filed"
        name = place_of(record).name if record.is_filed else Path(result.file or "").name
        return (
            name,
            result.sender or "",
            f"{result.score:.2f}" if result.sender else "",
            record.span or "",
            _NOT_FILED.get(record.action) or (done if result.sender else "For review"),
            "" if record.message == f"From {result.sender}." else record.message,
        )


class _Table(QTableView):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        # macOS would start editing instead.
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.currentIndex().isValid():
            self.activated.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class Results(QWidget):
    correction_wanted = Signal(object)

    def __init__(self, office: Office) -> None:
        super().__init__()
        self._office = office
        self._plan: list[Record] | None = None
        self.model = RecordModel(office.thumbnails)
        self.search = QLineEdit(placeholderText="Search by sender or file name")
        self.search.setFixedWidth(280)
        self.search.setAccessibleName(self.search.placeholderText())
        self.search.setClearButtonEnabled(True)
        self.kind = QComboBox()
        self.kind.setAccessibleName("Which documents to show")
        self.kind.addItems(list(_KINDS))
        self.count = label(role="muted")
        self._correct = button("Correct…", self._ask_to_correct)
        self._export = button("Export CSV…", self._ask_where_to_export)
        self.table = self._build_table()
        tools = row(self.kind, self.search, self.count, None, self._correct, self._export)
        self.setLayout(column(tools, self.table))

        office.changed.connect(self._refresh)
        office.thumbnails.arrived.connect(self.table.viewport().update)
        self.search.textChanged.connect(self._refresh)
        self.kind.currentIndexChanged.connect(self._refresh)
        self.table.activated.connect(self._ask_to_correct)
        self.table.selectionModel().currentChanged.connect(self._enable)
        self._refresh()

    def show_plan(self, plan: list[Record] | None) -> None:
        """Show what a sort would do or, with None, what is in the folder."""
        self._plan, self.model.is_plan = plan, plan is not None
        self._refresh()

    def export(self, path: Path) -> None:
        export_rows(self._office.workbench, path, map(Record.as_row, self.model.records))

    def _build_table(self) -> QTableView:
        table = _Table(showGrid=False, wordWrap=False)
        table.setTabKeyNavigation(False)
        table.setAccessibleName("Documents")
        table.setModel(self.model)
        table.setIconSize(QSize(40, 48))
        table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        table.verticalHeader().setDefaultSectionSize(54)
        header = table.horizontalHeader()
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        for number, width in enumerate(_COLUMNS.values()):
            table.setColumnWidth(number, width)
        return table

    def _refresh(self) -> None:
        records: Iterable[Record] = self._office.records if self._plan is None else self._plan
        records = filter(_KINDS[self.kind.currentText()], records)
        if sought := self.search.text().strip().casefold():
            records = (r for r in records if sought in _searchable(r))
        self.model.show(list(records))
        self.count.setText(counted(len(self.model.records), "document"))
        self._enable()

    def _selected(self) -> Record | None:
        index = self.table.currentIndex()
        record = self.model.records[index.row()] if index.isValid() else None
        return record if record and record.is_filed and self._plan is None else None

    def _enable(self) -> None:
        self._correct.setEnabled(self._selected() is not None)
        self._export.setEnabled(bool(self.model.records))

    def _ask_to_correct(self) -> None:
        if record := self._selected():
            self.correction_wanted.emit(record)

    def _ask_where_to_export(self) -> None:
        prompts.ask_new_file(self, "Export the rows that are shown", "documents.csv", self.export)


def _searchable(record: Record) -> str:
    name = record.destination.name if record.destination else record.result.file
    return f"{record.result.sender or ''}\n{name}".casefold()
