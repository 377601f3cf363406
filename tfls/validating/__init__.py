"""`tfls check --validate`: the fetched providers judge the planned instances."""
