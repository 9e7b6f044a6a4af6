"""From bytes to numbered lines: text files, and the checks on a workbook's archive."""
