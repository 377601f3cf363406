import subprocess


def make_repository(folder, files, **branches):
    """A git checkout of `files`, with a branch for each keyword that changes the files that it gives."""

    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)

    def commit(texts):
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        git("add", ".")
        git("commit", "-m", "Add files")

    git("init")
    commit(files)
    for branch, changed in branches.items():
        git("checkout", "-b", branch)
        commit(changed)
        git("checkout", "-")
