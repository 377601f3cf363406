"""Projects that are git checkouts."""

import subprocess


def git(folder, *arguments):
    identity = "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"
    return subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


def committed(made):
    if not (made.folder / ".git").exists():
        git(made.folder, "init", "--initial-branch=main")
    git(made.folder, "add", "--all")
    git(made.folder, "commit", "--message=Change")
    return made
