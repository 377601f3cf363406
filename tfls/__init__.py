"""Type hints for Terraform. The modules below this package are internal: build on the command line or on LSP."""

__version__ = "0.3.0"
