"""django-q2's own migrations, and one of ours that stands for the first three."""

from django_q import migrations

__path__ = [*__path__, *migrations.__path__]
