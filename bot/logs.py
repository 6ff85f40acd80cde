"""The server's own logs: one JSON object a line, or plain text on a terminal, and never a secret."""

import logging
import re
import sys

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from bot.limits import MAX_LOGGED_CHARS

# No code here logs a secret. This is for what libraries put in their exceptions.
_SECRET = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*|\bgh[a-z]_[\w.-]+|\bgithub_pat_\w+|\beyJ[\w.-]+"
    r"|(?<=://)[^/\s:@]*:\S{1,1000}(?=@)|(?<=\?)[^\s'\"=?]+=[^\s'\"]*|(?<=password=)\S+"
)


def redact(text: str) -> str:
    return _SECRET.sub("***", text)


def _redact_fields(_logger: WrappedLogger, _method: str, fields: EventDict) -> EventDict:
    return {name: _fit_to_log(value) for name, value in fields.items()}


def _fit_to_log(value: object) -> object:
    """Of a long value both ends are kept, as a traceback has its cause last."""
    if not isinstance(value, str) and len(str(value)) <= MAX_LOGGED_CHARS:
        return value
    # Masked before it is cut, since a part of a secret would not be recognised.
    text, half = redact(str(value)), MAX_LOGGED_CHARS // 2
    left_out = len(text) - 2 * half
    return f"{text[:half]} [{left_out:,} characters left out] {text[-half:]}" if left_out > 0 else text


def configure_logs(level: int = logging.INFO) -> None:
    shared: list[Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        structlog.processors.format_exc_info,
        _redact_fields,
    ]
    renderer: Processor = (
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer()
    )
    structlog.configure(
        processors=[*shared, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    # Libraries log through the standard module; their warnings take the same form.
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, renderer],
        )
    )
    logging.basicConfig(handlers=[handler], level=max(level, logging.WARNING), force=True)
    # DBOS adds a handler of its own unless its logger has one.
    logging.getLogger("dbos").handlers = [handler]
    logging.getLogger("dbos").propagate = False
