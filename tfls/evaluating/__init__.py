"""The values that a module has for given inputs."""
