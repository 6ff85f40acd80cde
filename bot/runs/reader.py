"""What it takes to read a repository's runs."""

from collections.abc import Callable
from dataclasses import dataclass, field

from bot.github.repository import Repository
from bot.model.scan import ScanOptions
from bot.repo_config import RepoConfig
from bot.runs.history_memory import BriefHistory, HistoryMemory
from bot.runs.memory import Cache, RunMemory
from bot.runs.memory_budget import Holding
from bot.runs.scanner_pool import ScannerPool


@dataclass(frozen=True, slots=True, kw_only=True)
class RunReader:
    github: Repository
    repo_id: int
    memory: RunMemory
    scanner: ScannerPool
    history: HistoryMemory = field(default_factory=BriefHistory)
    default_branch: str | None = None  # Without it, the settings are not remembered.
    config: RepoConfig = field(default_factory=RepoConfig)
    options: ScanOptions = field(default_factory=ScanOptions)
    # What was stored before this moment is fetched again.
    fresh_since: float = 0
    # The caller would rather try again than go on with something missing.
    patient: bool = False
    # Requests are scarcer than time, as they are for a workflow.
    thrifty: bool = False
    # From this many logs on, the run's archive is fetched: one request for all.
    archive_from: int = 2
    # How many jobs that the base fails too are dated where no history is kept up. Each costs requests,
    # and the legs of a matrix mostly broke together.
    jobs_read_back: int = 2
    holding: Holding = field(default_factory=Holding)
    # Set when no log or artifact is to be read, or recalled: the reason that the comment gives.
    abstains: str | None = None
    progress: Callable[[str], None] = lambda _: None

    @property
    def cache(self) -> Cache:
        return Cache(self.memory, self.fresh_since)
