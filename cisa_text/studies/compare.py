"""`cisa_text.compare`: hold out each domain in turn, and say which method to ship."""

from pathlib import Path
from typing import Any

from cisa_text.data.names import in_order
from cisa_text.data.splits import known_domains
from cisa_text.data.tables import Data, PathLike, is_files
from cisa_text.errors import InputError, choices
from cisa_text.heap import reusing_memory
from cisa_text.hooks.registry import Registry
from cisa_text.options import command_line, flag, validate
from cisa_text.report.terminal import Terminal
from cisa_text.runs.data import Read, read_data
from cisa_text.runs.folder import REPORT
from cisa_text.runs.plan import check_lora, plan_on
from cisa_text.settings import NOT_IN_A_COMPARISON, CompareSettings, Settings, resolve_settings
from cisa_text.studies.fold import Fold
from cisa_text.studies.output import publish, study_folder
from cisa_text.studies.verdict import REFERENCE
lazy from cisa_text.report.comparison import comparison_page, print_comparison
lazy from cisa_text.studies.comparison import Comparison
lazy from cisa_text.studies.fits import Fits
lazy from cisa_text.training.hardware import using_threads


def compare(
    data: Data | None = None, *, config: PathLike | None = None, quiet: bool = False, **flags: Any
) -> dict[str, Any]:
    """Takes the flags of `cisa-text compare`, writes its folder, and returns what comparison.json holds."""
    if is_files(data):
        flags, data = {**flags, "data": data}, None
    study = validate(CompareSettings, {name: flags.pop(name) for name in CompareSettings.model_fields if name in flags})
    for name in flags.keys() & NOT_IN_A_COMPARISON:
        raise InputError(f"compare has no setting {flag(name)}." + " Give --methods." * (name == "method"))
    asked = resolve_settings(config, flags)
    check_lora(asked)
    read = read_data(asked, data, demo=asked.structure)
    if study.metric == "worst_cell_accuracy" and not read.settings.attribute_column:
        raise InputError("--metric worst_cell_accuracy needs an attribute. Name it with --attribute-column.")
    domains = _domains(read)
    # A recipe's own method is a contender too.
    contenders = _contenders([REFERENCE, *study.methods, *["+".join(asked.method)] * bool(asked.method)], read.settings)
    for domain in domains:  # whatever can be refused is refused before the first run
        fold = Fold(read, [domain], asked.seed, study.metric)
    for settings in contenders.values():
        plan_on(fold.data(**settings))

    terminal = Terminal(quiet)
    for note in read.notes:
        terminal.note(note)
    terminal.dropped(read.dropped)
    with study_folder(asked.output, "comparison") as folder:
        findings, chosen = _run(read, domains, contenders, study, folder, terminal)
        findings["command"] = chosen and _train_command(asked, chosen, in_memory=data is not None)
        findings |= {**study.model_dump(exclude={"methods"}), "model": asked.model, "folder": str(folder)}
        publish(folder, "comparison", findings, comparison_page(findings))
    if not quiet:
        print_comparison(findings)
    terminal.note(f"The report is {folder / REPORT}.")
    return findings


def _run(
    read: Read[Settings],
    domains: list[str],
    contenders: dict[str, dict[str, Any]],
    study: CompareSettings,
    folder: Path,
    terminal: Terminal,
) -> tuple[dict[str, Any], dict[str, Any] | None]:
    """The findings, and the settings of the recommended method."""
    settings, runs = read.settings, len(domains) * len(contenders) * (study.seeds + study.trials) + study.trials
    with using_threads(settings.threads), reusing_memory(), terminal.progress("Comparing", runs, "run") as bar:
        fits = Fits(folder / "fits", settings.freeze_encoder, Terminal(terminal.quiet, nested=True), bar.update)
        comparison = Comparison(fits, contenders, study.trials)
        try:
            for seed in range(settings.seed, settings.seed + study.seeds):
                for domain in domains:
                    comparison.add(Fold(read, [domain], seed, study.metric))
            findings = comparison.findings(study.seeds)
            best = findings["recommended"]
            return findings, best and comparison.settings(best, Fold(read, [], settings.seed, study.metric))
        except KeyboardInterrupt:
            raise KeyboardInterrupt(f"To skip the finished runs, run again with --output {folder}.") from None


def _domains(read: Read[Settings]) -> list[str]:
    found = in_order(read.examples.domain.unique())
    if len(found) < 2:
        raise InputError("compare holds out each domain in turn, and the data has one. Check --domain-column.")
    return known_domains(read.settings.test_domains, found) or found


def _contenders(names: list[str], settings: Settings) -> dict[str, dict[str, Any]]:
    """Each gets only the options and the edits that it uses."""
    registry, contenders = Registry(settings.plugin), {}
    transforms = {provided.cls.name for provided in registry.all("transform")}
    for name in names:
        methods = [part.strip() for part in name.split("+")]
        edits = any(registry.find("method", one)(**settings.options.get(one, {})).needs_edits for one in methods)
        options = {of: own for of, own in settings.options.items() if of in methods or (edits and of in transforms)}
        contenders["+".join(methods)] = {"method": methods, "options": options, "transform": settings.transform * edits}
    used = {name for own in contenders.values() for name in (*own["method"], *own["options"], *own["transform"])}
    for name in {*settings.options, *settings.transform} - used:
        raise InputError(f"No method of this comparison uses {name!r}. Add one to --methods. {choices(name, used)}")
    return contenders


def _train_command(asked: Settings, chosen: dict[str, Any], in_memory: bool) -> str:
    """On every domain."""
    left_out = {"test_domains", "output", *NOT_IN_A_COMPARISON}
    given = asked.model_dump(mode="json", exclude_defaults=True, exclude=left_out)
    return command_line("train", ({"data": "FILE"} if in_memory else {}) | given | chosen)
