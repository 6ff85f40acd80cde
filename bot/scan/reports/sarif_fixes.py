"""A SARIF result's `fixes`. Their regions seldom come with the text that they replace."""

from collections.abc import Sequence
from itertools import pairwise

from bot.model.scan import Replacement
from bot.parsers.fixes import Splice, as_text, spliced
from bot.scan.reports import sarif_schema as schema


def read_fix(edits: Sequence[schema.Replacement], context: schema.Region | None) -> tuple[Replacement, ...]:
    """`context` may quote the lines around the result."""
    regions = [edit.deleted_region for edit in edits]
    if not all(region.start_line and region.start_line > 0 for region in regions):
        return ()
    if quoted := _in_context(edits, context):
        return quoted
    fix = sorted(
        filter(None, map(_without_source, edits)), key=lambda each: (each.line, each.columns or (0, 0))
    )
    return tuple(fix) if len(fix) == len(edits) and all(map(_precedes, pairwise(fix))) else ()


def _precedes(pair: tuple[Replacement, Replacement]) -> bool:
    one, other = pair
    if one.columns and other.columns:
        return (one.end_line, one.columns[1]) <= (other.line, other.columns[0])
    return one.end_line < other.line


def _inserted(edit: schema.Replacement) -> str:
    return ((edit.inserted_content and edit.inserted_content.text) or "").replace("\r\n", "\n")


def _in_context(
    edits: Sequence[schema.Replacement], context: schema.Region | None
) -> tuple[Replacement, ...]:
    if not (context and context.start_line and context.snippet and context.snippet.text):
        return ()
    if context.end_column or (context.start_column or 1) != 1:
        return ()
    lines = context.snippet.text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    regions = [edit.deleted_region for edit in edits]
    first = min(region.start_line or 0 for region in regions)
    last = max(region.end_line or region.start_line or 0 for region in regions)
    own = lines[first - context.start_line : last - context.start_line + 1]
    if first < context.start_line or len(own) != last - first + 1:
        return ()
    starts = [0]
    for line in own:
        starts.append(starts[-1] + len(line) + 1)
    splices = []
    for edit, region in zip(edits, regions, strict=True):
        top, bottom = (region.start_line or 0) - first, (region.end_line or region.start_line or 0) - first
        start, stop = (region.start_column or 1) - 1, (region.end_column or len(own[max(bottom, 0)]) + 1) - 1
        # Tools disagree on how to count other characters.
        if bottom < top or not (own[top][:start] + own[bottom][:stop]).isascii() or stop > len(own[bottom]):
            return ()
        splices.append(Splice(starts[top] + start, starts[bottom] + stop, _inserted(edit)))
    return spliced(first, as_text(own), splices, is_exact=True)


def _without_source(edit: schema.Replacement) -> Replacement | None:
    region, text = edit.deleted_region, _inserted(edit)
    line, start = region.start_line or 0, region.start_column or 1
    end_line, stop = region.end_line or line, region.end_column
    if end_line < line or start < 1:
        return None
    if stop is None:
        # The region runs to the end of its last line, and leaves the line break.
        return Replacement(line=line, end_line=end_line, text=f"{text}\n") if start == 1 else None
    if start == stop == 1 and end_line > line and text[-1:] in ("", "\n"):
        return Replacement(line=line, end_line=end_line - 1, text=text)
    is_in_order = stop > 0 and (line, start) <= (end_line, stop)
    return (
        Replacement(line=line, end_line=end_line, text=text, columns=(start, stop)) if is_in_order else None
    )
