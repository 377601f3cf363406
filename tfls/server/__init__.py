"""The language server. Only this package knows of pygls, URIs and LSP positions."""
