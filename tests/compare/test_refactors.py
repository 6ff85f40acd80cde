"""Refactors that keep a diagnostic, each beside an edit of the same look that does not.

A source marks each diagnostic where it starts, as «rule: message».
"""

import re

import pytest

from tests.support.comparisons import change, code, counts, job, judge, patch, places, warning

SAME = {"unchanged": 1}
SWAPPED = {"new": 1, "fixed": 1}
MARK = re.compile("«(?:([^ :»]+): )?([^»]+)»")
GAP = "\n".join(["", *code(9), ""])


def side(files, columns):
    return job(
        *(
            warning(
                number,
                path=path,
                tool="lint",
                column=len(MARK.sub("", line[: mark.start()])) + 1 if columns else None,
                code=mark[1],
                message=mark[2],
            )
            for path, text in files.items()
            for number, line in enumerate(text.split("\n"), 1)
            for mark in MARK.finditer(line)
        )
    )


def compare(old, new, columns=True):
    old, new = ({"a": each} if isinstance(each, str) else each for each in (old, new))

    def lines(files, path):
        return MARK.sub("", files[path]).split("\n") if path in files else None

    edited = [path for path in old | new if lines(old, path) != lines(new, path)]
    changes = (change(lines(old, path), lines(new, path), path) for path in edited)
    return judge(side(old, columns), side(new, columns), patch(*changes))


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("«ST1000: at least one file in a package should have a package comment»", SAME),
        ("«FileLength: File length is 2,100 lines (max allowed is 2,000)»", SAME),
        ("«copyright: Missing copyright header»", SAME),
        ("«errcheck: error is not checked»", SWAPPED),
        ("«open: cannot open the file»", SWAPPED),
    ],
)
def test_a_warning_about_a_file_may_be_on_any_line(said, expected):
    assert counts(compare(f"a\n{said}one(){GAP}b", f"a{GAP}b\n{said}two[]")) == expected


def test_a_warning_on_the_first_line_is_about_the_file_in_any_words():
    said = "«frozen: Missing magic comment»"
    assert counts(compare(f"{said}class Till{GAP}", f"{said}require 'set'\n\nx\ny\nclass Till{GAP}")) == SAME


def test_a_warning_about_a_file_does_not_move_with_its_first_line():
    said, imports = "«CPY: Missing copyright notice at top of file»", "import asyncio\nimport functools\n"
    old = {"a": f"{said}{imports}import inspect{GAP}"}
    new = {"a": f"{said}import functools\nimport inspect{GAP}", "b": f"{said}{imports}import typing"}
    assert [each.diagnostic.path for each in compare(old, new).new] == ["b"]


def test_a_warning_about_a_function_may_be_on_any_of_its_lines():
    def function(name, first, last):
        return f"func {name}() {{\n  {first}\n  a()\n  b()\n  c()\n  {last}\n}}"

    said = "«funlen: too many statements ({})»"
    old = function("pay", said.format(41) + "open()", "d()")
    assert counts(compare(old, function("pay", "lock[x]", said.format(43) + "e = 1"))) == SAME
    other = function("pay", "lock[x]", "d()") + GAP + function("ship", said.format(43) + "e = 1", "f()")
    assert counts(compare(old, other)) == SWAPPED


def test_code_that_is_moved_and_lightly_edited_keeps_its_warnings():
    body = "  let total = {0}.items.len() «cast: lossy cast»as u32;\n  ledger.record({0}.owner, total);"
    old = {"a": f"fn close(&self) {{\n{body.format('self')}\n}}", "b": "mod a;"}
    new = {"a": "fn close(&self) {\n}", "b": f"mod a;\nfn tally(cart: &Cart) {{\n{body.format('cart')}\n}}"}
    assert counts(compare(old, new)) == SAME
    new["b"] = (
        "mod a;\nfn wide(row: &Row) {\n  let width = row.cells.len() «cast: lossy cast»as u32;\n  pad();\n}"
    )
    assert counts(compare(old, new)) == SWAPPED


def test_code_that_is_moved_and_rewrapped_keeps_its_warnings():
    old = "«S1: compound assertion»assert (\n  len(rows) == 1 and not spare\n), 'give one row and no more'"
    new = "«S1: compound assertion»assert len(rows) == 1 and not spare, (\n  'give one row and no more'\n)"
    assert counts(compare(old + GAP, GAP + new)) == SAME


def test_a_formatter_keeps_each_twin_at_its_own_token():
    said = "«magic: magic number»"
    old = f"draw(canvas, {said}10, left + margin, {said}20, top + margin, colour, width, dashes);"
    parts = ["canvas", f"{said}10", "left + margin", f"{said}20", "top + margin", "colour", "width", "dashes"]
    found = compare(old, "draw(\n" + "".join(f"  {part},\n" for part in [f"{said}5", *parts]) + ");")
    assert (counts(found), places(found.new)) == ({"new": 1, "unchanged": 2}, [("a", 2)])


def test_a_joined_line_is_not_taken_for_a_look_alike_that_was_deleted():
    said, body = "«def: no types»", "\n  super().__init__(**more)"
    old = {
        "a": f"{said}def __init__(self,\n  nap,\n  **more):{body}",
        "b": f"{said}def __init__(self, **more):{body}",
    }
    found = compare(old, {"a": f"{said}def __init__(self, nap, **more):{body}", "b": "pass"})
    assert (counts(found), places(found.fixed)) == ({"fixed": 1, "unchanged": 1}, [("b", 1)])


def test_a_copy_is_new_and_its_reformatted_original_is_not():
    old = "let n = rows.length;\nwhile (n > limit) «step: no --»n--;\nreport('left', n, rows, limit);"
    found = compare(old, {"a": old.replace("'", '"').replace(";", ""), "b": old})
    assert (counts(found), places(found.new)) == ({"new": 1, "unchanged": 1}, [("b", 2)])


def test_a_bracket_may_be_left_alone_on_its_line():
    said = "«arg-type: wrong type»"
    old, new = f"{said}return mean([\n  a,\n  b\n])", f"return mean(\n  {said}[\n    a,\n    b,\n  ]\n)"
    assert counts(compare(old, new, columns=False)) == SAME


def test_a_tool_that_speaks_once_a_line_repeats_itself_on_a_wrapped_one():
    said = "«call: untyped call»"
    joined, wrapped = f"{said}show(tidy(a), tidy(b))", f"show(\n  {said}tidy(a),\n  {said}tidy(b),\n)"
    assert counts(compare(joined, wrapped, columns=False)) == {"unchanged": 2}
    assert counts(compare(wrapped, joined, columns=False)) == SAME
    longer = wrapped.replace("\n)", f"\n  {said}tidy(c),\n)")
    assert places(compare(joined, longer, columns=False).new) == [("a", 4)]


def test_a_twin_that_was_fixed_is_not_taken_for_an_edited_line():
    said = "«closure: redundant closure»"
    old = f"rows.map({said}|row| accept(row));{GAP}cells.map({said}|row| member(row));"
    found = compare(old, f"rows.map(accept);{GAP}cells.map({said}|row| accept(row));")
    assert (counts(found), places(found.fixed)) == ({"fixed": 1, "unchanged": 1}, [("a", 1)])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (
            "«godox: Line has a note: 'TODO drop the old tabel'»// TODO drop the old tabel",
            "«godox: Line has a note: 'TODO drop the old table'»// TODO drop the old table",
            SAME,
        ),
        (
            "pay: «complexity: Method 'pay' has a complexity of 21»function (a, b) {",
            "pay: «complexity: Async method 'pay' has a complexity of 22»async function (a, b) {",
            SAME,
        ),
        (
            "«C1: 'Loop 1' is too complex»for x in y:",
            "import y\n«C1: 'Loop 2' is too complex»for x in y:",
            SAME,
        ),
        (
            "int n = «conv: cannot convert 'List<int>' to 'int'»load(path);",
            "int n = «conv: cannot convert 'List<long>' to 'int'»load(path, wide);",
            SAME,
        ),
        (
            "total = cart.«attr: 'Cart' has no member 'sum'»sum(tax, tip)",
            "total = cart.«attr: 'Cart' has no member 'add'»add(tax, tip)",
            SWAPPED,
        ),
        ("«type: argument 1 is null»pay(a, b, c)", "«type: argument 2 is null»pay(a, b, c, d)", SWAPPED),
        ("«vet: result is not used»pay(a, b, c)", "«vet: lock passed by value»pay(a, b, c, d)", SWAPPED),
        (
            "«W1: Unused a from m»from m import a, b\nb()",
            "«W1: Unused b from m»from m import a, b\na()",
            SWAPPED,
        ),
        (
            "«F1: 'm.a' is unused»from m import (\n  a,\n)",
            "«F1: 'm.b' is unused»from m import (\n  b,\n)",
            SWAPPED,
        ),
    ],
)
def test_a_message_may_change_with_its_line_but_not_its_subject(old, new, expected):
    assert counts(compare(old, new)) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("This cast can never succeed", "This cast can never succeed at run time", SAME),
        (
            "Condition is always 'true'. It won't be checked",
            "Condition is always 'true'. It isn't checked",
            SAME,
        ),
        ("Variable 'n' is never used", "Variable 'm' is never used", SWAPPED),
        ("Unnecessary safe call", "Unchecked cast to a list", SWAPPED),
    ],
)
def test_a_compiler_may_reword_a_warning_that_has_no_code(old, new, expected):
    assert counts(compare(f"val n = «{old}»f()", f"val n = «{new}»f()")) == expected


@pytest.mark.parametrize(
    "source",
    [
        "def holds(self, «R: '{0}' is suspect»{0}):\n  pass",
        "fn holds(\n  shelf: &Shelf,\n  «R: '{0}' is suspect»{0}: u8,\n) {{",
        "class A {{\n  holds(«R: '{0}' is suspect»{0}) {{\n  }}\n}}",
        "this.{0} = 1;" + GAP + "show(other.«R: '{0}' is suspect»{0});",
        "  {0}(a) {{\n  }}" + GAP + "other.«R: '{0}' is suspect»{0}(1);",
    ],
)
def test_a_renamed_parameter_property_or_method_keeps_its_warning(source):
    assert counts(compare(source.format("till"), source.format("drawer"))) == SAME


def test_a_rename_is_followed_on_a_line_that_is_also_edited():
    old = "let till = 1;\nshow(«R: 'till' is suspect»till, width, height);"
    new = "let drawer = 1;\nshow(«R: 'drawer' is suspect»drawer, width, height, depth);"
    assert counts(compare(old, new)) == SAME


def test_an_added_parameter_is_not_the_one_that_was_mended():
    found = compare("def f(«A: 'a' has no type»a):", "def f(a: int, «A: 'b' has no type»b):")
    assert counts(found) == SWAPPED
