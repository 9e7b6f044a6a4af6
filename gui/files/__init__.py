"""Opening, saving, recovering and exporting, as the window does them: off the GUI thread, and asking first."""
