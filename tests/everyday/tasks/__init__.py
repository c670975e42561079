"""Importing a module registers its tasks."""

from . import browsers, editors, electron, gimp, java, later, office, qt6, viewers  # noqa: F401
