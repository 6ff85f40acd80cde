"""The tables in docs/tools.md are the registries'. `python -m tests.parsers.test_tools_page` renews them."""

from pathlib import Path

from bot.parsers import TOOLS
from bot.parsers.wrappers import WRAPPERS

PAGE = Path(__file__).resolve().parents[2] / "docs" / "tools.md"
HEADER = "| Tool | Name in results | What is read |\n| --- | --- | --- |\n"
WRAPPERS_HEADER = "| Wrapper | A part is |\n| --- | --- |\n"


def title(row):
    return row.split(" | ")[0].lower()


def with_rows(page, header, rows):
    before, _, rest = page.partition(header)
    return before + header + "".join(sorted(rows, key=title)) + rest[("\n" + rest).index("\n\n") :]


def with_current_table(page):
    tools = [f"| {tool.title} | `{tool.name}` | {tool.reads} |\n" for tool in TOOLS.values()]
    wrappers = [f"| {wrapper.title} | {wrapper.part} |\n" for wrapper in WRAPPERS.values()]
    return with_rows(with_rows(page, HEADER, tools), WRAPPERS_HEADER, wrappers)


def test_the_table_of_tools_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_table(page)


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
