"""Java, Kotlin and Scala: their compilers, build tools, test runners and analysers."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration
from bot.parsers.jvm import analysers, gradle, javac, junit, kotlin, maven, scala
from bot.parsers.tool import Closes, Flags, Limit, Suite, Tool, files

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
_BUILD_FILES = files("pom.xml", "*.gradle", "*.gradle.kts", "gradle.properties")

TOOLS = (
    Tool(
        name="javac",
        title="javac",
        reads="warnings and errors, also of Error Prone, NullAway, javadoc and Eclipse's compiler",
        cause=Cause.BUILD,
        command=rf"\b(?:javac|javadoc|ant)\b|{_MAVEN}|{_GRADLE}",
        limits=(Limit(100, per=("unit", "severity")),),
        settings=_BUILD_FILES,
        flags=Flags(widen="-Xlint", rule_sets=("-xlint", "-xlint:all")),
    ),
    Tool(
        name="maven",
        title="Maven",
        reads="goals that ran, had nothing to do or failed",
        cause=Cause.BUILD,
        command=_MAVEN,
        programs=("mvn",),
        settings=files("pom.xml"),
    ),
    Tool(
        name="gradle",
        title="Gradle",
        reads="tasks that ran or were cached, and what went wrong",
        cause=Cause.BUILD,
        command=_GRADLE,
        programs=("./gradlew",),
        settings=files("*.gradle", "*.gradle.kts", "gradle.properties"),
    ),
    Tool(
        name="junit",
        title="JUnit and TestNG",
        reads="failed tests as JUnit 4, Surefire, Failsafe and Gradle print them",
        cause=Cause.TEST,
        command=rf"(?:{_MAVEN}|{_GRADLE}).{{0,200}}(?:[tT]est|verify|check|build|install|package)",
        closes=Closes.EACH_PROGRAM,
        whole_paths=False,
        suite=Suite(skip=r"[.@](?:Ignore|Disabled)\b"),
    ),
    Tool(
        name="kotlinc",
        title="Kotlin",
        reads="warnings and errors from kotlinc, Gradle and Maven",
        cause=Cause.BUILD,
        command=rf"\bkotlinc\b|{_MAVEN}|{_GRADLE}",
        settings=_BUILD_FILES,
    ),
    Tool(
        name="scalac",
        title="Scala",
        reads="warnings and errors of Scala 2 and 3, alone or under sbt",
        cause=Cause.BUILD,
        command=rf"\bscalac\b|\bscala-cli\b|{_SBT}",
        programs=("sbt",),
        settings=files("*.sbt"),
    ),
    *(
        Tool(
            name=title.lower(),
            title=title,
            reads="failed tests",
            cause=Cause.TEST,
            command=rf"{_SBT}.{{0,200}}[tT]est",
            closes=Closes.EACH_PROGRAM,
            whole_paths=False,
        )
        for title in ("ScalaTest", "MUnit")
    ),
    Tool(
        name="checkstyle",
        title="Checkstyle",
        reads="the plain format, and Maven's list",
        cause=Cause.LINT,
        command=r"\bcheckstyle",
        settings=files("checkstyle*.xml"),
    ),
    Tool(
        name="pmd", title="PMD", reads="the text format, and Maven's list", cause=Cause.LINT, command=r"\bpmd"
    ),
    Tool(
        name="spotbugs",
        title="SpotBugs",
        reads="the text format, and Maven's list",
        cause=Cause.LINT,
        command=r"\bspotbugs",
        whole_paths=False,
        settings=files("spotbugs*.xml"),
    ),
    Tool(
        name="android-lint",
        title="Android lint",
        reads="the text report",
        cause=Cause.LINT,
        command=rf"{_GRADLE}.{{0,200}}\blint",
        settings=files("lint.xml", "lint-baseline.xml"),
    ),
    Tool(
        name="ktlint",
        title="ktlint",
        reads="the plain format",
        cause=Cause.LINT,
        command=r"\bktlint",
        fails_on_warnings=True,
        settings=files(".editorconfig"),
    ),
    Tool(
        name="detekt",
        title="detekt",
        reads="the console reports",
        cause=Cause.LINT,
        command=r"\bdetekt",
        settings=files("detekt.yml"),
    ),
    Tool(
        name="scalastyle",
        title="Scalastyle",
        reads="the command's output",
        cause=Cause.LINT,
        command=r"\bscalastyle",
        settings=files("scalastyle-config.xml"),
    ),
)
