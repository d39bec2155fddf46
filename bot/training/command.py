"""`bhumitra train`, `evaluate` and `predict`. Only results go to standard output."""

import csv
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from rich.console import Console
from rich.progress import Progress

from advisory.knowledge import Knowledge, load_knowledge
from advisory.training.results import Evaluation, Kind, UnfitRecords
from advisory.training.trainers import decoded, trainer, with_model
from bot.sheets import exports, wording
from bot.sheets.files import MAX_MB, MB
from bot.sheets.problems import Problem, SheetError
from bot.training import report, shipped, words
from bot.training.files import Records, count, not_a_model, open_model, read_records
from bot.training.rows import Answers, Unanswered
from bot.training.spectra import read_spectra
from bot.training.worker import trained
from bot.wording.language import Language, Voice, voice

SHOWN_ON_STDERR = 20
ADVISING: tuple[Kind, ...] = ("suitability", "rice", "nutrients")


def train(kind: Kind, path: Path, answers: Answers, output: Path, page: Path, language: Language) -> None:
    with explained(language) as say:
        knowledge = load_knowledge()
        records = _records(kind, path, answers, knowledge, say)
        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(say("Training"), total=None)
            file = trained(
                kind, records, knowledge, lambda done, total: bar.update(task, completed=done, total=total)
            )
        output.write_bytes(msgspec.json.encode(file))
        _show(say, {kind: file.evaluation}, page)
        if kind in ADVISING and not any(verdict.better for verdict in file.evaluation.verdicts):
            _tell(say("Not clearly better than the model in use"))
        _tell(say("The model is in {file}.", file=output))


def evaluate(
    kind: Kind | None,
    path: Path | None,
    answers: Answers,
    models: Sequence[Path],
    page: Path | None,
    language: Language,
) -> None:
    with explained(language) as say:
        knowledge = load_knowledge()
        if kind is None or path is None:
            _show(say, shipped.evaluations(knowledge), page)
            return
        records = _records(kind, path, answers, knowledge, say)
        if kind == "spectra":
            evaluation = trainer(kind).evaluate(records, _spectral_model(models[0]))
        else:
            evaluation = trainer(kind).evaluate(records, with_files(knowledge, models, only_better=False))
        _show(say, {kind: evaluation}, page)


def predict(model_path: Path, path: Path, language: Language) -> None:
    with explained(language) as say:
        model, refused = _spectral_model(model_path), list[Problem]()
        spectra = read_spectra(_bytes(path), path.name, refused, labelled=False)
        _tell_rows(say, count(spectra), refused)
        if not spectra.soils:
            raise SheetError(Problem("no_rows"))
        estimates = trainer("spectra").predict(model, spectra)
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(("spectrum", "soil_id", "test", "basis", "value", "low_80", "high_80"))
        for number, (soil, own) in enumerate(zip(spectra.soils, estimates, strict=True), 1):
            for name, each in own.items():
                names = (exports.as_text(exports.printable(text)) for text in (soil, name))
                values = (f"{float(f'{value:.3g}'):g}" for value in (each.value, each.low, each.high))
                writer.writerow((number, *names, "estimated", *values))
        _tell(say("These are estimates, not lab results. About 8 true values in 10 lie within their range."))


def with_files(knowledge: Knowledge, paths: Sequence[Path], *, only_better: bool = True) -> Knowledge:
    """Takes from each model file the parts that beat the shipped model."""
    for path in paths:
        file = open_model(_bytes(path), path.name, *ADVISING)
        parts = [each.part for each in file.evaluation.verdicts if each.better or not only_better]
        if not parts:
            raise SheetError(Problem("not_better", value=path.name))
        try:
            knowledge = with_model(knowledge, file.kind, bytes(file.model), parts)
        except (ValueError, LookupError, RecursionError):
            raise not_a_model(path.name) from None
    return knowledge


@contextmanager
def explained(language: Language) -> Iterator[Voice]:
    """Ends the command with a message and the exit code 1 where its files are at fault."""
    say, sheets = voice(language, "desk"), voice(language, "sheets")
    try:
        yield say
        return
    except SheetError as error:
        _tell(wording.located(sheets, error.problem))
    except Unanswered as error:
        for query in error.queries:
            _tell(f"{wording.cause(sheets, query)} {wording.command_line_fix(sheets, query)}")
    except UnfitRecords as error:
        _tell(words.unfit(say, error.cause, error.needed))
    except BrokenPipeError:
        raise  # the command line's library ends quietly
    except OSError as error:
        _tell(say("Cannot use {file}: {reason}.", file=error.filename, reason=error.strerror))
    raise SystemExit(1)


def _records(kind: Kind, path: Path, answers: Answers, knowledge: Knowledge, say: Voice) -> Records:
    refused = list[Problem]()
    records = read_records(kind, _bytes(path), path.name, answers, knowledge, refused)
    _tell_rows(say, count(records), refused)
    return records


def _spectral_model(path: Path) -> object:
    file = open_model(_bytes(path), path.name, "spectra")
    try:
        return decoded("spectra", bytes(file.model))
    except (ValueError, RecursionError):
        raise not_a_model(path.name) from None


def _show(say: Voice, evaluations: dict[Kind, Evaluation], page: Path | None) -> None:
    titled = {words.label(say, kind): evaluation for kind, evaluation in evaluations.items()}
    if page:
        page.write_text(report.page(say, titled), encoding="utf-8")
    console = Console(width=None if sys.stdout.isatty() else 160)
    for title, evaluation in titled.items():
        console.print(title, style="bold")
        console.print(*report.summary(say, evaluation))
    if page:
        _tell(say("The report is in {file}.", file=page))


def _bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_MB * MB + 1)


def _tell_rows(say: Voice, read: int, refused: Sequence[Problem]) -> None:
    for problem in refused[:SHOWN_ON_STDERR]:
        _tell(wording.located(voice(say.language, "sheets"), problem))
    _tell(say("Rows read: {read}. Refused: {refused}.", read=read, refused=len(refused)))


def _tell(line: str) -> None:
    print(exports.printable(line), file=sys.stderr)
