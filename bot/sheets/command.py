"""`bhumitra advise`: records go to standard output or a file, and everything else to standard error."""

import gc
import sys
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from advisory.knowledge import Knowledge
from bot.sheets import exports, wording
from bot.sheets.files import MAX_MB, MB
from bot.sheets.problems import SheetError
from bot.sheets.records import Record, advised, record
from bot.sheets.samples import Sample, samples_in
from bot.sheets.tables import Sheet, corrected, open_sheet
from bot.wording.language import Language, Voice, voice

SHOWN_ON_STDERR = 20


def advise_file(
    path: Path,
    knowledge: Knowledge,
    *,
    fill: Mapping[str, str],
    names: Mapping[str, str],
    units: Sequence[tuple[str, str]],
    form: str,
    output: Path | None,
    language: Language,
) -> int:
    """The exit code: 0 if any row was read, and 1 if none was."""
    say = voice(language, "sheets")
    gc.disable()  # rows hold no cycles, and searching them for some takes a fifth of the time
    try:
        with path.open("rb") as file:
            sheet = open_sheet(file.read(MAX_MB * MB + 1), path.name, knowledge)
        if names or units:
            sheet = corrected(sheet, names, units, knowledge)
        samples = samples_in(sheet, knowledge, fill)
        if not _explain(sheet, say):
            return 1
        tally = Counter[str]()
        records = _records(samples, knowledge, say, tally, echo=form != "table" or bool(output))
        write = {"jsonl": exports.write_jsonl, "csv": exports.write_csv, "xlsx": exports.write_xlsx}
        with output.open("wb", buffering=MB) if output else nullcontext(sys.stdout.buffer) as out:
            write.get(form, partial(exports.write_table, say=say))(records, out)
            out.flush()
    except SheetError as error:
        _tell(wording.located(say, error.problem))
        return 1
    except BrokenPipeError:
        raise  # the command line's library ends quietly
    except OSError as error:
        _tell(say("Cannot use {file}: {reason}.", file=error.filename or output, reason=error.strerror))
        return 1
    finally:
        gc.freeze()  # or the first collection would search them after all
        gc.enable()
    _tell(
        say(
            "Advised: {advised}. Read, with no plan: {no_plan}. Refused: {refused}. Flagged: {flagged}.",
            **{status: tally[status] for status in ("advised", "no_plan", "refused", "flagged")},
        )
    )
    return 0 if tally["advised"] or tally["no_plan"] else 1


def _explain(sheet: Sheet, say: Voice) -> bool:
    """Says how the sheet was read, and whether that leaves nothing to ask."""
    for problem in sheet.skipped[:SHOWN_ON_STDERR]:
        _tell(wording.located(say, problem))
    for table in sheet.tables:
        tab = f"{table.tab}: " if sheet.tables[1:] and table.tab else ""
        for line in wording.layout_lines(say, table.layout):
            _tell(tab + line)
        for query in table.layout.queries:
            _tell(f"{tab}{wording.cause(say, query)} {wording.command_line_fix(say, query)}")
    return not any(table.layout.queries for table in sheet.tables)


def _records(
    samples: Iterator[Sample], knowledge: Knowledge, say: Voice, tally: Counter[str], echo: bool
) -> Iterator[Record]:
    lacking = set()
    for sample, advice in advised(samples, knowledge):
        line = record(sample, advice, knowledge, say)
        tally[line["status"]] += 1
        tally["flagged"] += bool(sample.flags)
        if echo and tally["refused"] <= SHOWN_ON_STDERR:
            for error in sample.errors:
                _tell(wording.located(say, error))
        lacking.update([gap.name for gap in sample.gaps if gap.cause == "missing"])
        yield line
    for option in (f"--set {name}=NAME" for name in sorted(lacking)):
        _tell(say("To plan the rows that lack it, add {option}.", option=option))


def _tell(line: str) -> None:
    print(exports.printable(line), file=sys.stderr)
