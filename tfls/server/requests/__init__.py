"""The requests of an editor, through pygls. That takes long to import, so the first diagnostics do without it."""
