"""From the requests that GitHub refused to the lines that a workflow's `permissions:` lacks. Pure."""

import re
from collections.abc import Iterable

RERUNS = "actions: write"
CHECKS = "checks: write"
_ENDPOINT = re.compile(r"/(?:repos/[^/]+|repositories)/[^/]+/(?P<rest>.*)")
# The first that matches applies. A reaction is a courtesy, and any token may ask for a collaborator's role.
_NEEDS = (
    (r"\w+ (collaborators/.*|.*/reactions)", None),
    (r"GET actions/.*", "actions: read"),
    (r"\w+ actions/.*", RERUNS),
    (r"\w+ (commits/[^/]+/)?check-runs.*", CHECKS),
    (r"\w+ (issues|pulls|commits/[^/]+/pulls).*", "pull-requests: write"),
    (r".*", "contents: read"),
)


def lacking(denied: Iterable[tuple[str, str]]) -> list[str]:
    """`denied` has each request's method and path."""
    requests = (f"{method} {found['rest']}" for method, path in denied if (found := _ENDPOINT.search(path)))
    needs = (next(need for pattern, need in _NEEDS if re.fullmatch(pattern, each)) for each in requests)
    return sorted({need for need in needs if need})
