"""Buffers, files, settings and schemas, put together as modules. The only layer that touches the disk."""
