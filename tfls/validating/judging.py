"""Has the fetched providers judge the instances of some modules, and makes findings of what they refuse."""

import functools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tfls import limits
from tfls.cache import collect_garbage
from tfls.checking.baseline import without_known
from tfls.checking.checker import faulty_places, refusals_as_findings
from tfls.checking.findings import Finding
from tfls.checking.gaps import Coverage, Gap
from tfls.checking.rule_names import BY_PROVIDERS
from tfls.inference.modules.module import Module
from tfls.language.instances import spelt
from tfls.programs.downloads import packages_in
from tfls.programs.terraform import ProgramError
from tfls.programs.validation import Plugin
from tfls.rule_context.context import RuleContext
from tfls.rule_context.provider_refusals import ProviderRefusal
from tfls.schemas.archive import ProviderSchemas
from tfls.schemas.sources import BUILT_IN_SOURCE, normal_source
from tfls.syntax.tree import Node
from tfls.validating.asking import Answer, Question, answers_to, in_runs
from tfls.validating.placing import holds, placed
from tfls.validating.trials import Trial, trials_in
from tfls.validating.writing import Line, UnfitError, lines_of
from tfls.versions import Version, parse_version
from tfls.workspace.fetched import PLUGINS
from tfls.workspace.workspace import Workspace


class _Variant(NamedTuple):
    """One way to write an instance."""

    question: Question
    lines: list[Line]


def judged(workspace: Workspace, folders: Sequence[Path]) -> tuple[list[Finding], Coverage]:
    """Only text is kept while the providers work, and the modules that they refuse are planned again."""
    judging = _Judging(workspace)
    wanted = [folder for folder in folders if workspace.settings(folder).rules.get(BY_PROVIDERS) != "off"]
    asked = {folder: judging.questions_in(folder) for folder in wanted}
    judging.ask(asked)
    refused = [folder for folder in wanted if any(map(judging.answers.__contains__, asked[folder]))]
    findings = [finding for folder in refused for finding in judging.findings_in(folder)]
    used = frozenset(entry for entries in workspace.used_ignores.values() for entry in entries)
    return findings, Coverage(frozenset(judging.gaps), used_ignores=used)


class _Judging:
    def __init__(self, workspace: Workspace) -> None:
        self.answers: dict[Question, list[Answer]] = {}
        self.gaps: set[Gap] = set()
        self._workspace = workspace
        self._provider = functools.cache(self._fetched_provider)

    def questions_in(self, folder: Path) -> list[Question]:
        self._make_room()
        trials = trials_in(self._workspace, folder)
        return list(dict.fromkeys(variant.question for trial in trials for variant in self._variants(trial)))

    def ask(self, asked: dict[Path, list[Question]]) -> None:
        """Each run has the newest Terraform that a version manager gives any of its modules."""
        versions = {folder: self._workspace.versions(folder) for folder in asked}
        newest_last = sorted(asked, key=lambda folder: versions[folder].in_use)
        for program in dict.fromkeys(one.program for one in versions.values()):
            homes = {one: at for at in newest_last if versions[at].program is program for one in asked[at]}
            for run in in_runs(homes):
                try:
                    self.answers |= answers_to(run, program, max(map(homes.__getitem__, run), key=newest_last.index))
                except (ProgramError, OSError) as error:
                    names = ", ".join(dict.fromkeys(_name_of(one.plugin) for one in run))
                    self._workspace.report(f"could not validate with {names}: {error}")

    def findings_in(self, folder: Path) -> list[Finding]:
        self._make_room()
        context_of = functools.cache(functools.partial(RuleContext, self._workspace))
        faults_in = functools.cache(lambda module: faulty_places(context_of(module)))
        for_any_inputs: set[object] = set()
        subjects: dict[Module, None] = {}
        for trial in trials_in(self._workspace, folder):
            for refusal in self._refusals(trial):
                modules = dict.fromkeys((trial.subject, trial.root, trial.instance.module))
                is_told = any(_is_about(refusal, fault) for module in modules for fault in faults_in(module))
                if not is_told and _told(refusal) not in for_any_inputs:
                    for_any_inputs |= set() if trial.circumstance else {_told(refusal)}
                    context_of(trial.subject).refusals.append(refusal)
                    subjects[trial.subject] = None
        found = (one for module in subjects for one in refusals_as_findings(context_of(module), folder))
        return without_known(self._workspace, folder, list(dict.fromkeys(found)))

    def _refusals(self, trial: Trial) -> Iterator[ProviderRefusal]:
        variants, instance = self._variants(trial), trial.instance
        answered = [(one.lines, self.answers.get(one.question, [])) for one in variants]
        for place, words, origins in placed(trial.unit, *answered) if variants else ():
            provider, address = _name_of(variants[0].question.plugin), spelt(instance.address)
            yield ProviderRefusal(place, words, provider, address, origins, trial.circumstance, instance.is_known)

    def _variants(self, trial: Trial) -> list[_Variant]:
        """An unknown argument may be null, so it is given once and left out once. None if it cannot be asked."""
        unit, folders = trial.unit, (trial.instance.module.environment.folder, trial.root.environment.folder)
        source = self._workspace.providers.provider(folders[0], unit.provider).source
        kind, type_ = unit.declaration.name, unit.address.split(".")[-2]
        plugin, schemas = self._provider(source, folders[1], trial.home) or (None, None)
        if not plugin or not schemas or not (schema := schemas.get(kind, type_)):
            return []
        try:
            written = [lines_of(trial.instance.arguments, schema, omits) for omits in (False, True)]
        except UnfitError:
            self.gaps.add(Gap("block", f"{folders[0]}: {unit.address}"))
            return []
        return [_Variant(Question(plugin, kind, type_, tuple(line.text for line in one)), one) for one in written]

    def _fetched_provider(self, source: str, root: Path, home: Path) -> tuple[Plugin, ProviderSchemas] | None:
        """The version that `init` selects in `home`, or for a child the newest among those of its roots."""
        if source == BUILT_IN_SOURCE:
            return None
        fetched, selections = self._workspace.fetched, self._workspace.selections.of(root, source)
        deciding = [one for one in selections if one.root == home] or selections
        entries = [entry for one in deciding if (entry := fetched.entry(one.request))]
        for entry in sorted(entries, key=lambda one: parse_version(one.version) or Version(0, 0))[-1:]:
            if (packages := packages_in(entry.folder / PLUGINS)) and (schemas := fetched.schemas(entry)):
                # With its host, since Terraform and OpenTofu imply different ones, and either may have fetched it.
                return Plugin("/".join(packages[0].parts[-5:-2]), entry.version, entry.folder / PLUGINS), schemas
        self.gaps.add(Gap("validation", source))
        return None

    def _make_room(self) -> None:
        if self._workspace.loaded_characters > limits.LOADED_CHARACTERS:
            self._workspace.retain([])
            collect_garbage()


def _name_of(plugin: Plugin) -> str:
    return f"{normal_source(plugin.source).removeprefix('hashicorp/')} {plugin.version}"


def _told(refusal: ProviderRefusal) -> object:
    return refusal.place.path, refusal.place.start, refusal.words


def _is_about(refusal: ProviderRefusal, fault: Node) -> bool:
    return any(holds(place, fault) or holds(fault, place) for place in (refusal.place, *refusal.origins))
