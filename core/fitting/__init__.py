"""From a document to a result: bases, the solver, diagnostics and searches."""
