"""The types of the JSON documents that providers take as strings, and how a value differs from one."""
