"""Puts the same batch to the real program and to tfls, and keeps count."""

import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from tests.differential import inputs
from tests.differential.agreement import is_constant, objection, shown_type
from tests.differential.generator import Expression, Generator
from tests.projects import Project
from tfls.inference.failures import Failure
from tfls.inference.modules.evaluation import Evaluation
from tfls.inference.modules.units import Key

_BATCH = 1000
# `validate` slows down with each error that it reports on one file.
_BATCH_OF_PAIRS = 200
_EXPRESSIONS_FOR_EACH_PAIR = 10


class Disagreement(NamedTuple):
    text: str
    inputs: str
    real: str
    objection: str

    def __str__(self):
        return f"{self.text}\n    real ({self.inputs}): {self.real}\n    {self.objection}"


class Comparison:
    def __init__(self, program):
        self.program = program
        self.counts = Counter()
        self.disagreements = []

    def run(self, count, seed, pair_count=None):
        generator = Generator(seed, self.program)
        expressions = generator.expressions(count)
        pairs = generator.pairs(count // _EXPRESSIONS_FOR_EACH_PAIR if pair_count is None else pair_count)
        for start in range(0, len(expressions), _BATCH):
            self.compare_expressions(expressions[start : start + _BATCH])
        for start in range(0, len(pairs), _BATCH_OF_PAIRS):
            self.compare_pairs(pairs[start : start + _BATCH_OF_PAIRS])
        return self

    def compare_expressions(self, expressions):
        """Each is inferred from the variables' types alone, and again with each set of inputs as constants."""
        texts = [expression.text for expression in expressions]
        locals_ = "".join(f"e{at} = {text}\n" for at, text in enumerate(texts))
        has_optional = self.program.has_optional
        source = f"{inputs.declarations(has_optional)}{inputs.given_values(has_optional)}locals {{\n{locals_}}}\n"
        with tempfile.TemporaryDirectory() as folder:
            module = self._module(folder, source)
            bound = [_bound(module, number) for number in inputs.INPUT_SETS]
            for at, answers in enumerate(self.program.evaluate(texts)):
                self._judge(texts[at], Key(f"local.e{at}"), module, bound, answers)

    def compare_pairs(self, pairs):
        source = "".join(inputs.variable(f"p{at}", *pair) for at, pair in enumerate(pairs))
        with tempfile.TemporaryDirectory() as folder:
            module = self._module(folder, source)
            for at, answer in enumerate(self.program.assign(pairs)):
                memo = module.generic.memo(Key(f"var.p{at}"))
                self.counts["pairs"] += 1
                if answer is None:
                    self.counts["pairs refused"] += 1
                    self.counts["pairs refused by tfls too"] += bool(_failures(memo))
                    continue
                said = objection(answer, memo.variable.default, _failures(memo))
                if said := said or objection(answer, memo.variable.value, [], checks_value=False):
                    self._disagree(" <- ".join(pairs[at]), "default", answer, said)

    def narrowed(self, count, seed):
        """The disagreements, with each expression cut down to its shortest part that still disagrees."""
        wrong = {found.text: found for found in self.disagreements}
        culprits = [each for each in Generator(seed, self.program).expressions(count) if each.text in wrong]
        inner = Comparison(self.program)
        inner.compare_expressions([*map(Expression, dict.fromkeys(p for each in culprits for p in each.parts))])
        parts = {found.text: found for found in inner.disagreements}
        for each in culprits:
            wrong[each.text] = parts.get(min(parts.keys() & each.parts, key=len, default=""), wrong[each.text])
        return sorted(set(wrong.values()), key=lambda found: (len(found.text), found.text))

    def _module(self, folder, source):
        project = Project(Path(folder), source, self.program.version)
        return project.workspace.module(project.folder)

    def _judge(self, text, key, module, bound, answers):
        generic = module.generic.memo(key)
        self.counts["expressions"] += 1
        if not any(answers):
            self.counts["never succeed"] += 1
            self.counts["never succeed, and tfls says so"] += bool(_failures(generic))
            return
        self.counts["succeed"] += 1
        self.counts["succeed, typed without dynamic"] += '"dynamic"' not in json.dumps(shown_type(generic.result.value))
        for number, answer in enumerate(answers):
            if answer is None:
                continue
            exact = bound[number].memo(key) if "var." in text else generic
            self.counts["evaluations"] += 1
            self.counts["evaluations known as constants"] += is_constant(exact.result.value)
            for memo, how in ((generic, "types"), (exact, "values")):
                if said := objection(answer, memo.result.value, _failures(memo)):
                    self._disagree(text, f"inputs {number}, from {how}", answer, said)
                    return

    def _disagree(self, text, how, answer, said):
        self.counts["disagreements"] += 1
        self.disagreements.append(Disagreement(text, how, f"{answer.type} = {answer.value}", said))


def _bound(module, number):
    instance = Evaluation(module, module.generic)
    instance.bind({name: module.inputs()[f"{name}_{number}"].default for name in inputs.VARIABLES})
    return instance


def _failures(memo):
    return [fact for fact in memo.facts if isinstance(fact, Failure)]
