"""Reading data files, and saving and opening projects."""
