"""Rebuilds memory/answers/calibration.json: python -m training.answers"""

from training.scratch_home import run_in_scratch_home

run_in_scratch_home("training.answers.fit")
