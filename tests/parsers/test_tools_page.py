"""The table in docs/tools.md is the registry's. `python -m tests.parsers.test_tools_page` renews it."""

from pathlib import Path

from bot.parsers import TOOLS

PAGE = Path(__file__).resolve().parents[2] / "docs" / "tools.md"
HEADER = "| Tool | Name in results | What is read |\n| --- | --- | --- |\n"


def with_current_table(page):
    before, _, rest = page.partition(HEADER)
    tools = sorted(TOOLS.values(), key=lambda tool: tool.title.lower())
    rows = "".join(f"| {tool.title} | `{tool.name}` | {tool.reads} |\n" for tool in tools)
    return before + HEADER + rows + rest[rest.index("\n## ") :]


def test_the_table_of_tools_is_current():
    page = PAGE.read_text(encoding="utf-8")
    assert page == with_current_table(page)


if __name__ == "__main__":
    PAGE.write_text(with_current_table(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
