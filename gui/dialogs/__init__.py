"""Dialogs. None of them stands in the way of a fit."""
