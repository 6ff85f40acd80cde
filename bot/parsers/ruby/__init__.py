"""Ruby: the interpreter, RuboCop, RSpec and Minitest."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration
from bot.parsers.ruby import lint, minitest, rspec
from bot.parsers.tool import Remedy, Tool, files

PARSERS: tuple[Declaration, ...] = (*lint.PARSERS, *rspec.PARSERS, *minitest.PARSERS)

TOOLS = (
    Tool(
        name="ruby",
        title="Ruby",
        reads="warnings, syntax errors and uncaught exceptions",
        cause=Cause.BUILD,
        command=r"\bruby -[cwW]",
    ),
    Tool(
        name="rubocop",
        title="RuboCop",
        reads="the progress, clang, emacs and simple formats, and Standard's",
        cause=Cause.LINT,
        command=r"\b(?:rubocop|standardrb)\b",
        fails_on_warnings=True,
        settings=files(".rubocop.yml", ".rubocop_todo.yml", ".standard.yml"),
        remedies=(
            Remedy("bundle exec standardrb --fix {files}", when="standardrb"),
            # "Correctable" covers the corrections that `-a` leaves out as unsafe.
            Remedy("rubocop -A {files}", when="rubocop", before=r"\s*$", unless="-c |--config"),
            Remedy("bundle exec rubocop -A {files}", unless="-c |--config"),
        ),
    ),
    Tool(
        name="rspec",
        title="RSpec",
        reads="failed examples, and errors outside of them",
        cause=Cause.TEST,
        command=r"\brspec\b|\brake spec\b",
        settings=files(".rspec"),
    ),
    Tool(
        name="minitest",
        title="Minitest",
        reads="failed tests, also as Rails prints them",
        cause=Cause.TEST,
        command=r"\b(?:rake|rails) test\b",
    ),
)
