"""Read a document or a web page. Any other input, and any that is too large, is read as plain text."""

from __future__ import annotations

from compactor.formats.text.sniff import goes_on_as_log, holds_log, is_document, is_named_document, is_page
from compactor.matching.user_requests import NO_MATCH
from compactor.model import VERDICT, Piece, Report, Unfit, counted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from compactor.options import Options
    from compactor.reading.stream import Stream

LARGEST_DOCUMENT = 10_000_000
# Without headings, a text whose paragraphs are this long on average has no openings to speak of.
_LONGEST_PARAGRAPH = 30
_ENDING = 40


def read(stream: Stream, options: Options) -> Report:
    report = None
    try:
        if is_page(stream.sample):
            report = _page(stream, options)
        elif is_document(stream.sample):
            report = _document(stream, options)
    except Unfit as unfit:
        if not str(unfit):  # a log after all
            raise
        stream.source.notices.append(f"{unfit}; treated as plain text")
    return report or _plain(stream, options)


def _plain(stream: Stream, options: Options) -> Report:
    """Text of no known structure. The log format reads it, and so finds any error in its middle."""
    from compactor.formats.log.read import read as read_log

    return read_log(stream, options, as_text=True)


def _document(stream: Stream, options: Options) -> Report | None:
    from compactor.formats.text.document import DocumentPieces
    from compactor.formats.text.passages import split

    lines = stream.text(LARGEST_DOCUMENT, "the document").split("\n")[:-1]
    passages = split(lines)
    headings = [passage for passage in passages if passage.level]
    unseen = options.type == "auto" and not (stream.sample.complete or is_named_document(stream.sample))
    if unseen and holds_log(lines, lines[-_ENDING:], len(headings)):
        raise Unfit
    glue = {number: "" for number, line in enumerate(lines, 1) if not line.strip()}
    if not (headings or options.focus) and len(lines) > _LONGEST_PARAGRAPH * (len(glue) + 1):
        if options.type == "auto" and not is_named_document(stream.sample):
            raise Unfit  # only its words looked like a document's, and a prefix may hide a log
        return None
    document = DocumentPieces(lines, passages, options.focus)
    title = lines[headings[0].first - 1].strip("#= \t") if headings and headings[0] in passages[:3] else ""
    sizes = f"{counted(len(lines), 'line')}, {counted(len(headings), 'heading')}"
    return Report(
        "text", [f"document: {sizes}", NO_MATCH * document.is_unanswered, title], document.pieces, glue=glue
    )


def _page(stream: Stream, options: Options) -> Report | None:
    from compactor.formats.text.document import DocumentPieces
    from compactor.formats.text.page import HtmlPage, PageLayout

    # A page is often one line, which any other view of the stream would shorten.
    data = bytearray()
    for chunk in stream.chunks():
        data += chunk
        if len(data) > LARGEST_DOCUMENT:
            raise Unfit(f"the page is over the limit of {LARGEST_DOCUMENT // 1_000_000} MB")
    if options.type == "auto" and goes_on_as_log(bytes(data)):
        raise Unfit
    page = HtmlPage("\n".join(stream.unwrap(bytes(data) + b"\n")))
    if not (page.lines or page.title):
        return None
    document = DocumentPieces(page.lines, page.passages, options.focus)
    pieces = document.pieces
    if page.title:
        pieces.append(Piece(0, f"Title: {page.title}", VERDICT, 2))
    if options.rules:
        options.rules.collect(enumerate(page.lines, 1), pieces)
    headings = counted(sum(passage.level > 0 for passage in page.passages), "heading")
    return Report(
        "text",
        [
            f"HTML page, derived view of its text without markup: {headings}",
            NO_MATCH * document.is_unanswered,
            page.title,
        ],
        pieces,
        layout=lambda report, frame: PageLayout(frame, len(page.lines)),
    )
