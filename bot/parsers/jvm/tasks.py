"""What the name of a Gradle task or a Maven goal tells of its work."""

from functools import lru_cache

from bot.parsers.base import regex

# The first that is found in the name counts.
_TOOLS = (
    (regex("checkstyle"), ("checkstyle",)),
    (regex("ktlint|lintkotlin"), ("ktlint",)),
    (regex("detekt"), ("detekt",)),
    (regex("spotbugs"), ("spotbugs",)),
    (regex("pmd"), ("pmd",)),
    (regex("^lint"), ("android-lint",)),
    (regex("compile.{0,80}kotlin|kotlin.{0,20}compile|^ksp"), ("kotlinc",)),
    (regex("compile.{0,80}scala|scala.{0,20}compile"), ("scalac", "javac")),
    (regex("compile|javadoc|^kapt"), ("javac",)),
    (regex("test$"), ("junit",)),
)


@lru_cache(maxsize=4096)
def tools_of(task: str) -> tuple[str, ...]:
    name = task.rpartition(":")[2].lower()
    return next((tools for words, tools in _TOOLS if words.search(name)), ())


def could_have_read(task: str, path: str) -> bool:
    """Tests' sources have tasks of their own, except where one task checks every source set."""
    source_set = f"/{path}".partition("/src/")[2].partition("/")[0]
    name = task.rpartition(":")[2].lower()
    if not source_set or not ("compile" in name or name.endswith(("main", "test"))):
        return True
    return ("test" in source_set.lower()) == ("test" in name)
