"""A project in which `‸` marks the cursor."""

from textwrap import dedent


def marked(project, files, version=None):
    """The project, and the workspace, path and offset that every editor feature takes."""
    files = {"main.tf": files} if isinstance(files, str) else files
    files = {name: dedent(text).lstrip("\n") if text.startswith("\n") else text for name, text in files.items()}
    [name] = [name for name, text in files.items() if "‸" in text]
    made = project({name: text.replace("‸", "") for name, text in files.items()}, version)
    return made, (made.workspace, made.folder / name, files[name].index("‸"))
