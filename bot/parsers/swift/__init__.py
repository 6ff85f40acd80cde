"""Swift and Xcode."""

from bot.model.scan import Cause
from bot.parsers.base import Declaration
from bot.parsers.swift import build, tests
from bot.parsers.tool import Tool, files

PARSERS: tuple[Declaration, ...] = (*tests.PARSERS, *build.PARSERS)

_RUNS_TESTS = r"\bswift test\b|\bxcodebuild\b[\s\S]{0,500}\btest\b"

TOOLS = (
    Tool(
        name="swiftc",
        title="Swift",
        reads="warnings and errors in both styles, and the files that SwiftPM compiled",
        cause=Cause.BUILD,
        command=r"\bswiftc\b|\bswift (?:build|test|run)\b|\bxcodebuild\b",
        settings=files("Package.swift"),
    ),
    Tool(
        name="xcodebuild",
        title="xcodebuild",
        reads="its own output, and xcpretty's and xcbeautify's",
        cause=Cause.BUILD,
        command=r"\bxcodebuild\b",
        settings=files("*.xcconfig"),
    ),
    Tool(
        name="xctest",
        title="XCTest",
        reads="failed tests, on macOS and Linux",
        cause=Cause.TEST,
        command=_RUNS_TESTS,
    ),
    Tool(
        name="swift-testing",
        title="Swift Testing",
        reads="failed tests",
        cause=Cause.TEST,
        command=_RUNS_TESTS,
    ),
    Tool(
        name="swiftlint",
        title="SwiftLint",
        reads="the xcode reporter",
        cause=Cause.LINT,
        command=r"\bswiftlint\b",
        settings=files(".swiftlint.yml"),
    ),
    Tool(
        name="swift-format",
        title="swift-format",
        reads="the findings of its lint command",
        cause=Cause.LINT,
        command=r"\bswift[- ]format\b",
        settings=files(".swift-format"),
    ),
)
