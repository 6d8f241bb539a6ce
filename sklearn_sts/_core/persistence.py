"""The format version that everything we store carries."""

FORMAT_VERSION = 2


def check_format_version(version: int, what: str) -> None:
    """Refuse what a later release wrote, before any of it can be misread."""
    if version > FORMAT_VERSION:
        raise ValueError(
            f"{what} was saved in format version {version}, but this release of sklearn_sts "
            f"reads up to version {FORMAT_VERSION}. Upgrade sklearn_sts to open it."
        )
