"""What an editor shows and offers. Everything here takes offsets, returns plain data and knows nothing of LSP."""
