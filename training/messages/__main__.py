"""Rebuilds support/understanding/trained/weights.npz: python -m training.messages"""

from training.scratch_home import run_in_scratch_home

run_in_scratch_home("training.messages.fit")
