"""Random configurations of `terraform_data`, each with a random change, and what Terraform and tfls make of them."""

import copy
import json
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from tests.tools import run_terraform

KEYS = ["a", "b", "c", "0", 'x"y']


@dataclass
class Block:
    """`keys` is None, a count, or the keys of a `for_each`. A module call has a `child`."""

    name: str
    keys: int | list[str] | None
    input: str = '"same"'
    child: "Body | None" = None
    ignores: bool = False

    @property
    def address(self):
        return f"module.{self.name}" if self.child else f"terraform_data.{self.name}"

    @property
    def indexes(self):
        each = range(self.keys) if isinstance(self.keys, int) else self.keys
        return [""] if self.keys is None else [f"[{json.dumps(key)}]" for key in each]


@dataclass
class Body:
    folder: str
    blocks: list[Block] = field(default_factory=list)
    history: list[str] = field(default_factory=list)


class Generator:
    def __init__(self, seed):
        self.rng, self.names = random.Random(seed), (f"n{number}" for number in range(10**6))

    def keys(self):
        rng = self.rng
        return rng.choice([None, None, rng.randrange(4), rng.sample(KEYS, rng.randrange(4))])

    def input(self):
        return self.rng.choice(['"same"', '"other"', "false", '"false"', "[1, 2]", '{ a = "KEY" }', '"KEY"', "null"])

    def body(self, depth=0):
        body = Body(next(self.names))
        for _ in range(self.rng.randint(1, 3)):
            child = self.body(depth + 1) if depth < 2 and self.rng.random() < 0.3 else None
            body.blocks.append(Block(next(self.names), self.keys(), self.input(), child, self.rng.random() < 0.1))
        return body

    def change(self, body):
        """Each block is changed once at most, which keeps its moves from contradicting each other."""
        ways = [self.rename, self.repeat_otherwise, self.remove, self.edit, self.push_down, self.pull_up, self.add]
        for block in list(body.blocks):
            if block.child:
                self.change(block.child)
            if self.rng.random() < 0.55:
                self.rng.choice(ways)(body, block)

    def move(self, body, source, target):
        """Authors forget it, or get it wrong."""
        if self.rng.random() < 0.75:
            body.history.append(f"moved {{\n  from = {source}\n  to = {target}\n}}")

    def rename(self, body, block):
        for _ in range(self.rng.choice([1, 1, 2])):
            old, block.name = block.address, next(self.names)
            self.move(body, old, block.address)
        block.keys = self.keys() if self.rng.random() < 0.25 else block.keys

    def repeat_otherwise(self, body, block):
        old, old_indexes, block.keys = block.address, block.indexes, self.keys()
        block.name = next(self.names) if self.rng.random() < 0.2 else block.name
        sources = [one for one in old_indexes if old != block.address or one not in block.indexes]
        targets = [one for one in [*block.indexes, '["typo"]'] if one not in old_indexes]
        self.rng.shuffle(targets)
        for source, target in zip(sources, targets, strict=False):
            self.move(body, old + source, block.address + target)

    def remove(self, body, block):
        body.blocks.remove(block)
        if self.rng.random() < 0.6:
            lifecycle = f"lifecycle {{\n    destroy = {self.rng.choice(['true', 'false'])}\n  }}"
            body.history.append(f"removed {{\n  from = {block.address}\n  {lifecycle}\n}}")

    def edit(self, body, block):
        block.input = self.input()

    def add(self, body, block):
        body.blocks.append(Block(next(self.names), self.keys(), self.input()))

    def push_down(self, body, block):
        call = Block(next(self.names), self.rng.choice([None, 1, ["a", "b"]]), child=Body(next(self.names), [block]))
        body.blocks[body.blocks.index(block)] = call
        self.move(body, block.address, f"{call.address}{self.rng.choice(['', *call.indexes])}.{block.address}")

    def pull_up(self, body, block):
        if block.child and block.child.blocks and block.indexes and not block.child.history:
            inner = block.child.blocks.pop()
            body.blocks.append(inner)
            self.move(body, f"{block.address}{self.rng.choice(block.indexes)}.{inner.address}", inner.address)


def files_of(body):
    texts, files = [], {}
    for block in body.blocks:
        is_counted = isinstance(block.keys, int)
        lines = [f"count = {block.keys}" if is_counted else f"for_each = toset({json.dumps(block.keys)})"]
        lines = lines * (block.keys is not None)
        key = "${count.index}" if is_counted else "${each.key}" if lines else "none"
        if block.child:
            lines.append(f'source = "../{block.child.folder}"')
            files |= files_of(block.child)
        else:
            lines += [f"input = {block.input.replace('KEY', key)}"]
            lines += ["lifecycle {\n    ignore_changes = [input]\n  }"] * block.ignores
        opening = f'module "{block.name}"' if block.child else f'resource "terraform_data" "{block.name}"'
        texts.append("\n  ".join([f"{opening} {{", *lines]) + "\n}")
    return files | {f"{body.folder}/main.tf": "\n".join([*texts, *body.history, ""])}


def sides(seeds):
    """Each case is a module of one root, since Terraform takes longer to start than to plan one."""
    before, after, calls = {}, {}, [{}, {}]
    for seed in seeds:
        generator = Generator(seed)
        body = generator.body()
        changed = copy.deepcopy(body)
        generator.change(changed)
        for files, own, side in ((before, calls[0], body), (after, calls[1], changed)):
            files |= {f"case{seed}/{name}": text for name, text in files_of(side).items()}
            own[seed] = f'module "case{seed}" {{\n  source = "./case{seed}/{side.folder}"\n}}\n'
    return [files | {"main.tf": "".join(own.values())} for files, own in zip((before, after), calls, strict=True)]


def write(folder, files):
    for old in folder.glob("case*/*/main.tf"):
        old.unlink()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def succeed(run):
    assert run.returncode == 0, run.stderr
    return run.stdout


def actions(changes):
    found = {(*one["change"]["actions"], one["address"], one.get("previous_address")) for one in changes}
    return {one for one in found if one[0] != "no-op" or one[2]}


def outcomes(folder, seeds):
    """Terraform's actions, and those of `tfls diff`."""
    before, after = sides(seeds)
    write(folder, before | {".gitignore": ".terraform\n*.tfstate*\nplan\n"})
    for arguments in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm before"):
        subprocess.run(["git", *arguments.split()], cwd=folder, check=True)
    for arguments in (["get"], ["apply", "-auto-approve", "-parallelism=100"]):
        succeed(run_terraform(folder, *arguments, "-no-color"))
    write(folder, after)
    for arguments in (["get"], ["plan", "-out=plan", "-refresh=false"]):
        succeed(run_terraform(folder, *arguments, "-no-color"))
    real = json.loads(succeed(run_terraform(folder, "show", "-json", "plan"))).get("resource_changes", [])
    command = [sys.executable, "-m", "tfls", "diff", "--format", "json"]
    entries = json.loads(succeed(subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")))
    return actions(real), actions(
        one for entry in entries if entry["module"] == "." for one in entry["resource_changes"]
    )


def main(count=1000, first=0, size=20):
    total = destroys = wrong = 0
    for start in range(first, first + count, size):
        with tempfile.TemporaryDirectory() as folder:
            real, ours = outcomes(Path(folder), range(start, start + size))
        total, destroys, wrong = (
            total + len(real),
            destroys + sum(one[0] == "delete" for one in real),
            wrong + len(real ^ ours),
        )
        for one in sorted(real ^ ours, key=lambda one: one[1]):
            print("only Terraform:" if one in real else "only tfls:     ", *one)
    print(f"{count} changes, {total} actions, of which {destroys} destroy; {wrong} differ")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
