"""What a file's name says about whether to open it. What it is, only its content says."""

import re
from enum import IntEnum


class Promise(IntEnum):
    NONE = 0  # Other people's code, a project's own paperwork, or a test's input.
    LITTLE = 1  # Named as code, media or a build's product is. No log, but a report may have any name.
    SOME = 2
    MUCH = 3


_LOG_EXTENSIONS = {"log", "txt", "text", "out", "err", "stdout", "stderr", "output", "tap"}
_STREAM_EXTENSIONS = {"json", "jsonl", "ndjson"}
_REPORT_EXTENSIONS = {"sarif", "trx", "junit"}
_ARCHIVE_EXTENSIONS = {"zip", "tar", "tgz", "gz"}
_OTHER_EXTENSIONS = set(
    """
    c cc cpp cxx h hh hpp hxx inl ipp cu cuh m mm s asm rs go py pyi pyx ipynb rb php java kt kts scala
    groovy gradle cs fs vb swift dart lua pl pm r jl hs ml ex exs erl zig js mjs cjs jsx ts mts cts tsx vue
    svelte sh bash zsh bat cmd ps1 sql proto cmake mk ninja patch diff snap golden expected
    html htm xhtml css scss less map md markdown mdx rst adoc tex doctree inv pickle dot md5 po mo pdf epub
    yml yaml toml ini cfg conf lock properties plist csv tsv xsd xsl xslt dtd csproj vcxproj sln pom
    png jpg jpeg gif svg ico webp avif bmp tiff mp3 mp4 webm mov wav woff woff2 ttf otf eot
    o obj a lib so dylib dll exe pdb bin elf wasm class pyc rlib rmeta d pch ptx cubin fatbin binlog dmp
    jar war aar apk aab ipa whl egg gem crate nupkg snupkg vsix deb rpm msi dmg pkg iso img appimage
    xz bz2 zst 7z rar db sqlite parquet npy npz pt onnx safetensors h5 docx xlsx pptx
    gcda gcno gcov lcov profraw profdata pem crt sig asc sha1 sha256 sha512
    """.split()  # noqa: SIM905
)
# Folders of other people's code, and of what tests read.
_OTHER_FOLDER = re.compile(
    r"(?:^|/)(?:\.git|__macosx|node_modules|site-packages|\.venv|cmakefiles"
    r"|(?:__)?(?:fixtures|snapshots)(?:__)?|test[-_]?data|tests?/(?:data|resources)|test-classes"
    r"|playwright-report/(?:data|trace)|[^/]+\.(?:dist|egg)-info)/"
)
_SPHINX_FOLDER = re.compile(r"(?:^|/)_(?:sources|static|downloads)(?:/|$)")
_OTHER_FILE = re.compile(
    r"\._.*|\.ds_store|.*\.(?:rst|md|ipynb)\.txt|cmake(?:lists|cache)\.txt|(?:requirements|constraints).*\.txt"
    r"|(?:readme|licen[cs]es?|copying|copyright|notice|authors|contributors|changelog|changes|history|news"
    r"|robots|llms(?:-full)?|third[-_]?party[-_]?notices|pkg-info|trace\.zip|codeowners|py\.typed"
    r"|(?:gnu)?makefile|dockerfile|gemfile|rakefile|jenkinsfile|procfile|gradlew|mvnw)(?:\.txt)?"
    r"|licen[cs]e[-.].*|.*\.license\.txt|\.[a-z_-]+"
)
_TELLING_WORD = re.compile(
    r"junit|nunit|xunit|sarif|checkstyle|surefire|failsafe|lint|clippy|tidy|mypy|ruff|pytest"
    r"|(?<![a-z])(?:logs?|tests?|results?|reports?|warnings?|errors?|output|stdout|stderr)(?![a-z])"
)
_EXTENSION = re.compile(r"\.(?<=[^/]\.)(?P<extension>[a-z][a-z0-9]*|7z)(?:\.\d+)?$")
_LOG_WORD = re.compile(r"(?:^|/)(?:logs?/[^/]*|(?:build|compile|console|make|ci)\b[^/]*)$")


def extension(name: str) -> str:
    """In lower case. What follows the dot in "build-3.11" or "build.log.1" is none."""
    match = _EXTENSION.search(name.lower())
    return match["extension"] if match else ""


def is_archive_name(name: str) -> bool:
    return extension(name) in _ARCHIVE_EXTENSIONS


def is_report_name(name: str) -> bool:
    """Whether a file so named that turns out empty or binary is a report gone wrong."""
    kind = extension(name)
    return kind in _REPORT_EXTENSIONS or (kind == "xml" and promise(name) is Promise.MUCH)


def is_log_name(name: str) -> bool:
    """Whether plain text so named is taken for a log."""
    kind = extension(name)
    if not kind or kind in _LOG_EXTENSIONS or kind in _STREAM_EXTENSIONS:
        return True
    file = name.lower().rpartition("/")[2]
    return kind != "xml" and bool(_TELLING_WORD.search(file) or _LOG_WORD.search(name.lower()))


def is_other_folder(path: str) -> bool:
    return bool(_OTHER_FOLDER.search(f"{path.lower()}/"))


def promise(name: str) -> Promise:
    """How likely a file in a folder or archive is to be a log or report, or to hold one."""
    folder, _, file = name.lower().removesuffix(".gz").rpartition("/")
    kind = extension(file)
    if _OTHER_FILE.fullmatch(file) or is_other_folder(folder):
        return Promise.NONE
    if kind in _OTHER_EXTENSIONS or _SPHINX_FOLDER.search(folder):
        return Promise.LITTLE
    if kind == "log" or kind in _REPORT_EXTENSIONS or _TELLING_WORD.search(name.lower()):
        return Promise.MUCH
    return Promise.SOME


def without_log_extension(name: str) -> str:
    stem, _, kind = name.rpartition(".")
    return stem if stem and kind.lower() in ("log", "txt", "out") else name
