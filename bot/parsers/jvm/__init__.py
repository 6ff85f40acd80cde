"""Java, Kotlin and Scala: their compilers, build tools, test runners and analysers."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration, Tool
from bot.parsers.jvm import analysers, gradle, javac, junit, kotlin, maven, scala

PARSERS: tuple[Declaration, ...] = (
    *analysers.PARSERS,
    *javac.PARSERS,
    *kotlin.PARSERS,
    *scala.PARSERS,
    *junit.PARSERS,
    *maven.PARSERS,
    *gradle.PARSERS,
)

_MAVEN = r"\bmvn[wd]?\b"
_GRADLE = r"\bgradlew?\b"
_SBT = r"\b(?:sbtn?|mill)\b"

TOOLS = (
    Tool(
        name="javac",
        title="javac",
        reads="warnings and errors, also of Error Prone, NullAway, javadoc and Eclipse's compiler",
        cause=Cause.BUILD,
        command=rf"\b(?:javac|javadoc|ant)\b|{_MAVEN}|{_GRADLE}",
    ),
    Tool(
        name="maven",
        title="Maven",
        reads="goals that ran, had nothing to do or failed",
        cause=Cause.BUILD,
        command=_MAVEN,
    ),
    Tool(
        name="gradle",
        title="Gradle",
        reads="tasks that ran or were cached, and what went wrong",
        cause=Cause.BUILD,
        command=_GRADLE,
    ),
    Tool(
        name="junit",
        title="JUnit and TestNG",
        reads="failed tests as JUnit 4, Surefire, Failsafe and Gradle print them",
        cause=Cause.TEST,
        command=rf"(?:{_MAVEN}|{_GRADLE}).{{0,200}}(?:[tT]est|verify|check|build|install|package)",
    ),
    Tool(
        name="kotlinc",
        title="Kotlin",
        reads="warnings and errors from kotlinc, Gradle and Maven",
        cause=Cause.BUILD,
        command=rf"\bkotlinc\b|{_MAVEN}|{_GRADLE}",
    ),
    Tool(
        name="scalac",
        title="Scala",
        reads="warnings and errors of Scala 2 and 3, alone or under sbt",
        cause=Cause.BUILD,
        command=rf"\bscalac\b|\bscala-cli\b|{_SBT}",
    ),
    *(
        Tool(
            name=title.lower(),
            title=title,
            reads="failed tests",
            cause=Cause.TEST,
            command=rf"{_SBT}.{{0,200}}[tT]est",
        )
        for title in ("ScalaTest", "MUnit")
    ),
    *(
        Tool(name=name, title=title, reads=reads, cause=Cause.LINT, command=command)
        for name, title, reads, command in (
            ("checkstyle", "Checkstyle", "the plain format, and Maven's list", r"\bcheckstyle"),
            ("pmd", "PMD", "the text format, and Maven's list", r"\bpmd"),
            ("spotbugs", "SpotBugs", "the text format, and Maven's list", r"\bspotbugs"),
            ("android-lint", "Android lint", "the text report", rf"{_GRADLE}.{{0,200}}\blint"),
            ("ktlint", "ktlint", "the plain format", r"\bktlint"),
            ("detekt", "detekt", "the console reports", r"\bdetekt"),
            ("scalastyle", "Scalastyle", "the command's output", r"\bscalastyle"),
        )
    ),
)
