"""The bundled provider schemas, and the script that rebuilds them."""
