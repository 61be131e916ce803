"""Every route under some URL patterns, for tests that must miss none."""


def routes(patterns, prefix):
    """Each pattern that has a view, with its whole path."""
    for one in patterns:
        path = f"{prefix}{one.pattern}"
        yield from routes(one.url_patterns, path) if hasattr(one, "url_patterns") else [(one, path)]
