"""PHP: the interpreter, its analysers and its test runners."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration
from bot.parsers.php import lint, phpstan, tests
from bot.parsers.tool import Flags, Tool, files

PARSERS: tuple[Declaration, ...] = (*lint.PARSERS, *phpstan.PARSERS, *tests.PARSERS)

TOOLS = (
    Tool(
        name="php",
        title="PHP",
        reads="errors, warnings and deprecations",
        cause=Cause.BUILD,
        command=r"\bphp -l\b",
    ),
    Tool(
        name="phpstan",
        title="PHPStan",
        reads="the table and raw formats",
        cause=Cause.LINT,
        command=r"\bphpstan\b",
        fails_on_warnings=True,
        settings=files("phpstan*.neon", "phpstan.neon.dist"),
    ),
    Tool(
        name="psalm",
        title="Psalm",
        reads="the console, text and emacs formats",
        cause=Cause.LINT,
        command=r"\bpsalm\b",
        settings=files("psalm*.xml", "psalm.xml.dist"),
    ),
    Tool(
        name="phpcs",
        title="PHP_CodeSniffer",
        reads="the full and emacs reports",
        cause=Cause.LINT,
        command=r"\bphpcs\b",
        fails_on_warnings=True,
        settings=files("*phpcs.xml", "*phpcs.xml.dist"),
    ),
    Tool(
        name="phpunit",
        title="PHPUnit",
        reads="failed tests, also with TestDox",
        cause=Cause.TEST,
        command=r"\bphpunit\b",
        settings=files("phpunit.xml", "phpunit.xml.dist"),
        flags=Flags(stop="--stop-on-(?:failure|error)"),
    ),
    Tool(
        name="pest",
        title="Pest",
        reads="failed tests, also of Laravel",
        cause=Cause.TEST,
        command=r"\bpest\b|artisan test",
        settings=files("phpunit.xml", "phpunit.xml.dist"),
    ),
)
