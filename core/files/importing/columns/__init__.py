"""From a table's lines to named columns, with a choice of x and y."""
