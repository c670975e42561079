"""A Qt 6 window that writes all that happens to it into the file named by its argument."""

import sys
from pathlib import Path

from PyQt6 import QtCore
from PyQt6 import QtWidgets as Qt
from PyQt6.QtGui import QKeyEvent, QMouseEvent

LOG = Path(sys.argv[1])


def note(text: str) -> None:
    with LOG.open("a") as log:
        print(text, file=log)


class Canvas(Qt.QLabel):
    def mousePressEvent(self, event: QMouseEvent) -> None:
        note(f"button-press at {event.pos().x()},{event.pos().y()}")


class Window(Qt.QMainWindow):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == QtCore.Qt.Key.Key_F9:
            self.menu = self.findChild(Qt.QLineEdit).createStandardContextMenu()
            self.menu.popup(self.pos())
            note("menu")


app, window, column = Qt.QApplication([]), Window(windowTitle=LOG.stem), Qt.QVBoxLayout()
window.menuBar().addMenu("File").addAction("Save", lambda: note("saved"))
colour = Qt.QComboBox(accessibleName="Colour", currentTextChanged=lambda text: note(f"colour {text}"))
colour.addItems(["Red", "Green", "Blue"])
for widget in [
    Qt.QLineEdit(accessibleName="Title", textChanged=lambda text: note(f"title {text}")),
    Qt.QLineEdit("hunter2", accessibleName="Password", echoMode=Qt.QLineEdit.EchoMode.Password),
    Qt.QLineEdit("fixed", accessibleName="Serial", readOnly=True),
    Qt.QPushButton("Count", clicked=lambda: note("counted")),
    Qt.QSlider(accessibleName="Volume", valueChanged=lambda value: note(f"volume {value}")),
    Qt.QSpinBox(accessibleName="Copies", valueChanged=lambda value: note(f"copies {value}")),
    colour,
    Canvas(accessibleName="Canvas", styleSheet="background: #2060c0", minimumHeight=60, minimumWidth=300),
]:
    column.addWidget(widget)
window.setCentralWidget(Qt.QWidget())
window.centralWidget().setLayout(column)
window.show()
app.exec()
