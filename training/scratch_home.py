import os
from importlib import import_module
from tempfile import TemporaryDirectory

import django


def run_in_scratch_home(module: str) -> None:
    """Calls the module's `main`. Django is needed for its models alone, so no install is touched."""
    with TemporaryDirectory() as home:
        os.environ.update(RECALL_HOME=home, DJANGO_SETTINGS_MODULE="recall_site.settings")
        django.setup()
        import_module(module).main()
