from pathlib import Path

import yaml


class Vault:
    def __init__(self, root, shop):
        self.root, self.shop = Path(root), shop
        self.folder = self.root / shop.tenant.name

    def notes(self):
        return sorted(self.root.rglob("*.md"))

    def note(self, written):
        id = written.get("finding", written)["id"]
        (path,) = [path for path in self.notes() if f"\nid: {id}" in path.read_text() and path.parent.name != "edits"]
        return path

    def properties(self, written):
        return yaml.safe_load(self.note(written).read_text().split("\n---\n")[0])

    def edit(self, written, old, new):
        path = self.note(written)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def add(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def contents(self):
        return {path: path.read_bytes() for path in self.notes()}

    def sync(self):
        return self.shop.command("sync_vault")
