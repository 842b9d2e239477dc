"""The exceptions that both the extension and the Python code raise."""


class Error(Exception):
    """Anything that mlgo refuses or fails to do. The message names the cause and the place."""


class ParseError(Error):
    """A fault in a file. Lines and columns count from 1."""

    def __init__(self, file: str, line: int, column: int, reason: str, excerpt: str = "") -> None:
        super().__init__(file, line, column, reason, excerpt)
        self.file = file
        self.line = line
        self.column = column
        self.reason = reason
        self.excerpt = excerpt

    def __str__(self) -> str:
        return f"{self.file} (Ln: {self.line}, Col: {self.column}): {self.reason}".lstrip()


class MissingPackageError(Error, ImportError):
    """An optional package is not installed."""
