"""PHP: the interpreter, its analysers and its test runners."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration, Tool
from bot.parsers.php import lint, phpstan, tests

PARSERS: tuple[Declaration, ...] = (*lint.PARSERS, *phpstan.PARSERS, *tests.PARSERS)

TOOLS = tuple(
    Tool(name=name, title=title, reads=reads, cause=cause, command=command)
    for name, title, reads, cause, command in (
        ("php", "PHP", "errors, warnings and deprecations", Cause.BUILD, r"\bphp -l\b"),
        ("phpstan", "PHPStan", "the table and raw formats", Cause.LINT, r"\bphpstan\b"),
        ("psalm", "Psalm", "the console, text and emacs formats", Cause.LINT, r"\bpsalm\b"),
        ("phpcs", "PHP_CodeSniffer", "the full and emacs reports", Cause.LINT, r"\bphpcs\b"),
        ("phpunit", "PHPUnit", "failed tests, also with TestDox", Cause.TEST, r"\bphpunit\b"),
        ("pest", "Pest", "failed tests, also of Laravel", Cause.TEST, r"\bpest\b|artisan test"),
    )
)
