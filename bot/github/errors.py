"""What can go wrong with GitHub, sorted by what to do about it. No message holds a token or a signed URL."""


class GitHubError(Exception):
    pass


class UnavailableError(GitHubError):
    """A 5xx, a broken connection or a garbled reply. Trying again may help; a write may have been stored."""


class RateLimitedError(GitHubError):
    """Nothing was done, and nothing should be tried for `seconds`."""

    def __init__(self, seconds: float) -> None:
        super().__init__(f"rate limited for {seconds:.0f} s")
        self.seconds = seconds


class RefusedError(GitHubError):
    """A 4xx that trying again will not mend."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(f"{status} {message}")
        self.status = status
        self.message = message


class NotInstalledError(GitHubError):
    """The installation is deleted or suspended."""


class TooLargeError(GitHubError):
    """A download met its limit."""
