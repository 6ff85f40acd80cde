"""Lines that a patch renames, edits or moves, and other lines that only look like them."""

import pytest

from bot.diff.syntax import declared_names, function_defined
from bot.diff.unified import parse_diff
from tests.support.comparisons import change, code, counts, failed_test, job, judge, patch, places, warning

SAME = {"unchanged": 1}
SWAPPED = {"new": 1, "fixed": 1}


def side(files, message):
    """A job that says the message of the line which ends in "!"."""
    return job(
        *(
            warning(number, path=path, message=message)
            for path, text in files.items()
            for number, line in enumerate(text.split("\n"), 1)
            if line.endswith("!")
        )
    )


def verdict(old, new, said="too long", now=None):
    old, new = ({"a.py": each} if isinstance(each, str) else each for each in (old, new))

    def lines(files, path):
        return files[path].replace("!", "").split("\n") if path in files else None

    changes = (change(lines(old, path), lines(new, path), path) for path in old | new)
    return counts(judge(side(old, said), side(new, now or said), patch(*changes)))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("int till;!\ntill = 2;", "int drawer;!\ndrawer = 2;", SAME),
        ("till = total()!\nshow(till)", "drawer = total()!\nshow(drawer)", SAME),
        ("def f(till):!\n  f(till)", "def g(drawer):!\n  g(drawer)", SAME),
        ("class till:\n  n = 1!", "class drawer:\n  n = 1!", SAME),
        ("def till():\n  pass\ntill()!", "def drawer():\n  pass\ndrawer()!", SAME),
        ({"a/m.go": "var till int!\ntill++"}, {"b/m.go": "var drawer int!\ndrawer++"}, SAME),
        ("int till;!", "int drawer;!", SWAPPED),
        ("int till;!", "long drawer;!", SWAPPED),
        ("till = total()!", "drawer = 3!", SWAPPED),
        ("int till;!", "int till = 2;\nint drawer;!", SWAPPED),
        ("import till!", "import drawer!", SWAPPED),
        ("return till()!", "return drawer()!", SWAPPED),
    ],
)
def test_a_fault_outlasts_a_new_name_only_if_the_patch_declares_and_uses_it(old, new, expected):
    assert verdict(old, new, "'till' is suspect", "'drawer' is suspect") == expected


@pytest.mark.parametrize(
    ("line", "function", "names"),
    [
        ("static int add(int a, char *b)", "add", {"add", "a", "b"}),
        ("    pub async fn add(a: u8) -> u8 {", "add", {"add", "a"}),
        ("func (t *Till) Add(a int) {", "Add", {"Add", "a"}),
        ("    } else if (add(a)) {", None, set()),
        ("    return add(a,", None, set()),
        ("    self.total: int = add(a)", None, {"total"}),
    ],
)
def test_what_a_line_declares(line, function, names):
    assert function_defined(line) == function
    assert declared_names(line) >= names if names else not declared_names(line)


REST = "\n".join([*code(9), ""])
F, G = "def f():\n  one()\n{}  two()\n", "def g():\n  three()\n{}  four()\n"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (F.format("  log(1)!\n") + G.format(""), F.format("") + G.format("  log(1)!\n"), SWAPPED),
        (F.format("  log(1)!\n"), F.format("  g()\n") + G.format("  log(1)!\n"), SAME),
        (
            F.format("  log(1)!\n") + REST,
            F.format("  log(1, quiet)\n") + REST + G.format("  log(1)!\n"),
            SWAPPED,
        ),
        (F.format("  log(1)!\n"), F.format("") + "  log(2)!\n", SWAPPED),
        ("  n = v * 2!", "  n = max(v)!", SAME),
        (F.format("  log(1)!\n"), F.format("") + "  log(1, 2)!\n", SAME),
        (F.format("  log(1)!\n"), F.format("") + "  warn(x)!\n", SWAPPED),
        (F.format("  log(1)!\n"), G.format("  log(2)!\n"), SWAPPED),
        (F.format("  log(1)!\n"), F.replace("f()", "g()").format("  log(2)!\n"), SAME),
        ("cd $a!", "cd /tmp!\ncd $a || exit", SWAPPED),
        ("show(a, b)!", "show(a,\n  b)!", SAME),
        ({"a.py": "import os!", "b.py": "x"}, {"a.py": "", "b.py": "import os!\nx"}, SWAPPED),
        (
            {"a.py": "import os!\n\n" + F.format("  count(a, b)\n"), "b.py": "x"},
            {"a.py": "", "b.py": "import os!\nx\n" + F.format("  count(a, b)\n")},
            SAME,
        ),
        (
            {"a.py": F.format("  log(1)!\n"), "b.py": "x"},
            {"a.py": "", "b.py": "x\n" + F.format("  log(1, 2)!\n")},
            SAME,
        ),
    ],
)
def test_a_line_is_told_from_a_look_alike(old, new, expected):
    assert verdict(old, new) == expected


def test_a_hunks_heading_names_the_function():
    hunks = "@@ -5,2 +5 @@ def f():\n   one()\n-  log(1)\n@@ -50 +49,2 @@ def g():\n   two()\n+  log(1)\n"
    changes = parse_diff(f"--- a/src/a.c\n+++ b/src/a.c\n{hunks}")
    assert counts(judge(job(warning(6)), job(warning(50)), changes)) == SWAPPED


def test_a_warning_that_lists_fewer_names_is_not_new():
    said = "unused imports: `Map` and `Set`", "unused import: `std::Map`"
    assert verdict("use std::{Map, Set};!", "use std::Map;!", *said) == SAME


def test_a_file_printed_from_its_folder_is_followed_through_the_patch():
    base = job(warning(2, path="a.c"), warning(3, path="z.c", source=code(3)[2]))
    head = job(warning(2, path="b.c"), warning(1, path="z.c"), warning(4, path="z.c"))
    changes = patch(change([], [], to="src/b.c"), change(code(3), ["int spare;", *code(3)], "src/z.c"))
    found = judge(base, head, changes)
    assert (places(found.new), counts(found)) == ([("src/z.c", 1)], {"new": 1, "unchanged": 2})


@pytest.mark.parametrize(
    ("old", "new", "ids"),
    [
        ("class Till:", "class Drawer:", ("t.py::Till::test_a", "t.py::Drawer::test_a")),
        ("mod till {", "mod drawer {", ("till::opens", "drawer::opens")),
        ("describe('a till', f)", "describe('a drawer', f)", ("a till › opens", "a drawer › opens")),
        ("def test_a():", "def test_a(n):", ("t.py::test_a", "t.py::test_a[2]")),
    ],
)
def test_a_test_is_followed_when_its_group_is_renamed_or_it_gains_cases(old, new, ids):
    base, head = (job(failed_test(test)) for test in ids)
    assert counts(judge(base, head, patch(change([old], [new], "t.py")))) == SAME


def test_a_signature_that_gains_types_is_not_taken_for_its_old_text_in_another_class():
    filler = code(9)
    old = ["class Till:", "  def __repr__(self):", "    found = dict(n=1)", "    return found", *filler]
    new = ["class Till:", "  def __repr__(self) -> t.Optional[t.List[str]]:", "    return []", *filler]
    new += ["class Drawer:", "  def __repr__(self):", "    return 'a drawer'"]
    base, head = (job(*(warning(n, path="a.py") for n in lines)) for lines in ([2], [2, len(new) - 1]))
    assert places(judge(base, head, patch(change(old, new, "a.py"))).new) == [("a.py", len(new) - 1)]
