"""Colours and style, light and dark."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QPalette
from PySide6.QtWidgets import QApplication


@dataclass(frozen=True)
class Colours:
    window: str
    base: str
    text: str
    muted: str
    line: str
    selection: str
    accent: str
    good: str
    warning: str
    # Blue and orange stay apart in every common kind of colour blindness.
    support: str
    against: str


LIGHT = Colours(
    "#f2f4f7",
    "#ffffff",
    "#18212f",
    "#5b6678",
    "#dde2ea",
    "#e3edfb",
    "#1d5fbf",
    "#17724a",
    "#a84b00",
    "#2f86e0",
    "#e98a15",
)
DARK = Colours(
    "#15181d",
    "#1e232b",
    "#e6eaf0",
    "#9aa5b5",
    "#333b47",
    "#263852",
    "#78aef7",
    "#5fcf9a",
    "#f2a65a",
    "#3d8fe8",
    "#d97d12",
)
THEMES = ("System", "Light", "Dark")

_STYLE = """
QFrame#pane {{ background: {base}; border: 1px solid {line}; border-radius: 6px }}
QFrame#pane QAbstractScrollArea {{ border: none; background: {base} }}
QFrame#pane QPlainTextEdit#field {{ border: 1px solid {line}; border-radius: 4px }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0 }}
QLabel#heading {{ font-weight: 600 }}
QLabel#muted, QStatusBar, QStatusBar QLabel {{ color: {muted} }}
QLabel#notice {{ background: {window}; border-radius: 4px; padding: 6px 8px }}
QSplitter::handle {{ background: {window} }}
QStatusBar::item {{ border: none }}
QHeaderView::section {{ background: {base}; color: {muted}; border: none;
    border-bottom: 1px solid {line}; padding: 3px 4px }}
QLineEdit {{ border: 1px solid {line}; border-radius: 4px; padding: 3px 6px; background: {base} }}
QLineEdit:focus {{ border-color: {accent} }}
QPushButton {{ border: 1px solid {line}; border-radius: 4px; padding: 4px 10px;
    background: {window} }}
QPushButton:hover, QPushButton:focus {{ border-color: {accent} }}
QPushButton:disabled {{ color: {muted} }}
QPushButton#primary:enabled {{ background: {accent}; color: {base}; border-color: {accent} }}
QPushButton#small {{ border-color: transparent; background: transparent; padding: 1px 6px }}
QPushButton#small:hover, QPushButton#small:focus {{ border-color: {accent} }}
QTabBar::tab {{ color: {muted}; font-weight: 600; padding: 3px 2px; margin-right: 10px;
    border-bottom: 2px solid transparent }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent} }}
QTabBar::tab:disabled {{ color: {faint} }}
QTabBar::tab:only-one {{ border-color: transparent }}
QPushButton::menu-indicator {{ width: 0 }}
QScrollBar {{ background: transparent }}
QScrollBar:vertical {{ width: 10px }}
QScrollBar:horizontal {{ height: 10px }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px;
    min-height: 28px; min-width: 6px }}
QScrollBar::handle:hover {{ background: {muted} }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0 }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none }}
"""


def colours() -> Colours:
    return (
        DARK if QApplication.palette().color(QPalette.ColorRole.Base).lightness() < 128 else LIGHT
    )


def tint(colour: str, strength: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(strength)
    return tinted


def resized(font: QFont, factor: float, bold: bool = False) -> QFont:
    changed = QFont(font)
    changed.setPointSizeF(font.pointSizeF() * factor)
    changed.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return changed


def apply_theme(name: str) -> None:
    app, role = QApplication.instance(), QPalette.ColorRole
    assert isinstance(app, QApplication)
    dark = name == "Dark" or (
        name == "System" and app.styleHints().colorScheme() is Qt.ColorScheme.Dark
    )
    chosen = DARK if dark else LIGHT
    palette = QPalette(QColor(chosen.window), QColor(chosen.window))
    roles = {
        chosen.base: (role.Base, role.ToolTipBase),
        chosen.text: (
            role.Text,
            role.WindowText,
            role.ButtonText,
            role.ToolTipText,
            role.HighlightedText,
        ),
        chosen.muted: (role.PlaceholderText,),
        chosen.selection: (role.Highlight,),
        chosen.accent: (role.Link, role.Accent),
    }
    for colour, uses in roles.items():
        for use in uses:
            palette.setColor(use, QColor(colour))
    for use in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, use, tint(chosen.muted, 0.7))
    faint = tint(chosen.muted, 0.45).name(QColor.NameFormat.HexArgb)
    app.setStyle("Fusion")
    app.setPalette(palette)
    app.setStyleSheet(_STYLE.format(**vars(chosen), faint=faint))
