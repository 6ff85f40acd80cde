"""`/logscan suggest`, from what real tools print to files that they then find clean."""

import json
import re

import pytest
from markdown_it import MarkdownIt

from bot.fake_github import Fault, artifact, job, step
from bot.limits import MAX_SUGGESTIONS
from tests.support.stories import merge_of, text
from tests.support.tools import Workspace

PADDING = "".join(f"{name} = 1\n" for name in "abcdefghij")
C_FILE = """\
struct point { int colour; };
int paint(struct point *p, long n) {
\tprintf("%d\\n", n);
\tif (n)
\t\treturn p->color;\t/* as it was */
\treturn 0
}
"""
RUST_FILE = """\
fn main() {
\tlet mut depth = 1;
    let spare = 2;
    let name: String = "tank".to_owned();
    println!("{} {}", depth, name);
}
"""


def suggested(comment):
    """The text in the one fence, as a Markdown renderer sees it."""
    [fence] = [token for token in MarkdownIt().parse(comment.body) if token.type == "fence"]
    assert fence.info == "suggestion"
    return fence.content


def applied(pull):
    files = {path: content.decode().splitlines(keepends=True) for path, content in pull.head.files.items()}
    for comment in sorted(pull.review_comments, key=lambda each: -each.line):
        files[comment.path][comment.start_line - 1 : comment.line] = [suggested(comment)]
    return {path: "".join(lines) for path, lines in files.items()}


async def suggest(server, pull, user="author"):
    await server.hear(pull.say(user, "/logscan suggest"))
    return re.search(r".*`/logscan suggest` from.*", text(pull))[0]


@pytest.mark.parametrize(
    ("command", "path", "content", "kept"),
    [
        ("gcc -Wall -Werror -fsyntax-only a.c", "a.c", C_FILE, "\t\treturn p->colour;\t/* as it was */\n"),
        (
            "gcc -Wall -Werror -fsyntax-only -fdiagnostics-parseable-fixits a.c",
            "a.c",
            C_FILE,
            "\treturn 0;\n",
        ),
        ("rustc -D warnings --emit=metadata a.rs", "a.rs", RUST_FILE, "\tlet depth = 1;\n"),
        (
            "rustc -D warnings --emit=metadata --error-format=json a.rs",
            "a.rs",
            "use std::fmt;\n" + RUST_FILE.replace("let spare", 'println!("日本"); let spare'),
            'println!("日本"); let _spare',
        ),
        ("ruff check --select F .", "a.py", f'import os\n{PADDING}print(f"```日本")  \n', '("```日本")  \n'),
        (
            "black --check --diff .",
            "a.py",
            f"x = {{  'a':1}}\n{PADDING * 2}y=[\n1]\nz = 2\n \nw = 3\n",
            "y = [1]",
        ),
        ("ruff format --check .", "a.py", f"import os\nx=1\n{PADDING}def f(): pass\n", "import os\n\nx = 1"),
        ("isort --check --diff .", "a.py", "import sys\nimport re\nimport os\n", "import os\nimport re\n"),
    ],
    ids=["gcc", "gcc-parseable", "rustc", "rustc-json", "ruff", "black", "ruff-format", "isort"],
)
async def test_the_tool_finds_nothing_once_its_suggestions_are_applied(
    server, owner, tmp_path, command, path, content, kept
):
    workspace = Workspace(tmp_path, command.partition(" ")[0])
    repo = server.github.repository(f"{owner}/demo", {"README": "demo\n"})
    repo.run(repo.tip, [job("check", step(command, ""))])
    pull = repo.pull_request({path: content})
    workspace.write(pull.head.files)
    await server.hear(pull.run([job("check", step(command, *workspace.run(command)))]).completed())
    assert pull.reviews == []
    assert "the author can `/logscan suggest`" in text(pull)

    await suggest(server, pull)
    assert len(pull.reviews) == 1, text(pull)
    workspace.write(mended := applied(pull))
    output, status = workspace.run(command)
    assert status == 0, output
    assert kept in mended[path]


def typo(line, source="int n = lenght;"):
    """What gcc prints for a misspelt name on that line."""
    column = source.index("lenght")
    return (
        f"a.c:{line}:{column + 1}: error: 'lenght' undeclared; did you mean 'length'?\n"
        f"{line:5} | {source}\n      | {' ' * column}^~~~~~\n      | {' ' * column}length\n"
    )


def numbered(count, start=0):
    return [f"int v{each} = 0;\n" for each in range(start, start + count)]


def failing(*errors):
    return [job("build", step("gcc -c a.c", "".join(errors), 1))]


@pytest.fixture
def repo(server, owner):
    repo = server.github.repository(f"{owner}/demo", {"a.c": "".join(numbered(30))})
    repo.run(repo.tip, [job("build", step("gcc -c a.c", ""))])
    return repo


def ending_in(*lines):
    return {"a.c": "".join(numbered(30)) + "".join(f"{line}\n" for line in lines)}


async def test_it_is_for_the_author_and_writers_and_posts_nothing_twice(server, repo):
    pull = repo.pull_request(ending_in("int n = lenght;"))
    await server.hear(pull.run(failing(typo(31))).completed())
    assert "was refused" in await suggest(server, pull, "stranger")
    assert pull.reviews == []

    server.github.fail(Fault.LOST_REPLY, f"{repo.full_name}/pulls/*/reviews", method="POST")
    assert "Posted 1 suggested change in one review" in await suggest(server, pull, "maintainer")
    assert "Nothing was posted. Left out: 1 already suggested" in await suggest(server, pull)

    await server.hear(pull.push(ending_in("int m = lenght;", "int n = lenght;")))
    assert "no results yet" in await suggest(server, pull)
    await server.hear(pull.run(failing(typo(31, "int m = lenght;"), typo(32))).completed())
    assert "Left out: 1 already suggested" in await suggest(server, pull)
    assert [suggested(each) for each in pull.review_comments] == ["int n = length;\n", "int m = length;\n"]


async def test_lines_are_the_heads_and_not_the_test_merges(server, repo):
    pull = repo.pull_request(ending_in("int n = lenght;"))
    moved_on = repo.commit("main", {"a.c": "".join(numbered(5, 100) + numbered(30))})
    repo.run(moved_on, [job("build", step("gcc -c a.c", ""))])
    assert merge_of(pull)["a.c"].decode().splitlines()[35] == "int n = lenght;"
    await server.hear(pull.run(failing(typo(36))).completed())
    await suggest(server, pull)
    assert applied(pull) == ending_in("int n = length;")


async def test_the_answer_says_what_was_left_out_and_why(server, repo):
    many = [f"int w{each} = lenght;" for each in range(MAX_SUGGESTIONS + 2)]
    pull = repo.pull_request(ending_in("int n = 0;", *many))
    errors = [typo(3), typo(31), *(typo(32 + at, line) for at, line in enumerate(many))]
    await server.hear(pull.run(failing(*errors, "a.c:30:1: error: something else\n")).completed())
    answer = await suggest(server, pull)
    assert len(pull.review_comments) == MAX_SUGGESTIONS
    for words in ("1 outside this pull", "1 written for other text", "2 past the limit", "1 with no fix"):
        assert words in answer


async def test_a_sarif_fix_without_its_source_is_laid_on_the_heads_line(server, repo):
    region = {"startLine": 31, "startColumn": 9, "endColumn": 15}
    file = {"uri": "a.c"}
    edits = [{"deletedRegion": region, "insertedContent": {"text": "length"}}]
    result = {
        "message": {"text": "misspelt"},
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": region}}],
        "fixes": [{"artifactChanges": [{"artifactLocation": file, "replacements": edits}]}],
    }

    def report(*results):
        log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "spell"}}, "results": results}]}
        return [artifact("spelling", {"spell.sarif": json.dumps(log)})]

    repo.run(repo.tip, [job("spell", step("spell", ""))], workflow="Spell", artifacts=report())
    pull = repo.pull_request(ending_in("int n = lenght;"))
    run = pull.run([job("spell", step("spell", ""))], workflow="Spell", artifacts=report(result))
    await server.hear(run.completed())
    await suggest(server, pull)
    assert applied(pull) == ending_in("int n = length;")


async def test_explain_shows_the_fix(server, repo):
    pull = repo.pull_request(ending_in("int n = lenght;"))
    await server.hear(pull.run(failing(typo(31))).completed())
    await suggest(server, pull)
    id = re.search(r"\(`([0-9a-f]+)`\)", pull.review_comments[0].body)[1]
    await server.hear(pull.say("author", f"/logscan explain {id}"))
    assert "-int n = lenght;\n+int n = length;\n" in text(pull)


async def test_what_a_maintainer_has_accepted_is_not_suggested(server, owner, tmp_path):
    workspace, command = Workspace(tmp_path, "ruff"), "ruff check --select F ."
    repo = server.github.repository(f"{owner}/demo", {"README": "demo\n"})
    repo.run(repo.tip, [job("check", step(command, ""))])
    pull = repo.pull_request({"a.py": f'import os\n{PADDING}print(f"a")\n'})
    workspace.write(pull.head.files)
    await server.hear(pull.run([job("check", step(command, *workspace.run(command)))]).completed())
    await server.hear(pull.say("maintainer", "/logscan ignore F401 imported for its effect"))
    await suggest(server, pull)
    assert [suggested(comment) for comment in pull.review_comments] == ['print("a")\n']
