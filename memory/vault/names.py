"""File names and tags that are safe on every system and in Obsidian's links."""

import unicodedata

from memory.models import Kind, Version

MAX_SLUG_BYTES = 100
FOLDERS = {Kind.CASE.value: "cases", Kind.FINDING.value: "findings"}


def _is_plain(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM" or character in "-_"


def note_name(version: Version) -> str:
    """Letters and digits only, so no title can make a path. The id keeps it unique, and never a name like CON."""
    label = version.title or (version.ref if version.kind == Kind.CASE else version.text)
    words = "".join(one if _is_plain(one) else " " for one in unicodedata.normalize("NFC", label[:200])).split()
    slug = " ".join(words)[:60].encode()[:MAX_SLUG_BYTES].decode(errors="ignore").strip()
    return f"{slug or version.kind} {version.memory_id.hex[-10:]}"


def note_path(version: Version) -> str:
    return f"{FOLDERS[version.kind]}/{version.note_name}.md"


def obsidian_tag(tag: str) -> str:
    """Obsidian's tags have no spaces, and need a character that is not a digit."""
    plain = "".join(one if _is_plain(one) or one == "/" else "-" for one in tag).strip("-/")
    return plain if plain and not plain.isdigit() else f"tag-{plain}"
