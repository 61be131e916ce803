"""Offline rules for how two free-text facts relate.

A text becomes tokens (`tokens`, `quantities`, `dates`), then clauses (`parsing`, `canonical`). Two clauses may follow
from each other (`entailment`) or clash (`conflicts`, `rivals`, `values`, `loose`); `comparing` gives the verdict.
Whatever no rule recognises is UNRELATED, so a gap in the word lists (`grammar`, `lexicon`) keeps both facts live.
"""

from memory.statements.comparing import clear_caches, compare
from memory.statements.indexing import keywords
from memory.statements.relations import Comparison, Relation

__all__ = ["Comparison", "Relation", "clear_caches", "compare", "keywords"]
