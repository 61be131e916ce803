"""A run is many short episodes. The run's seed and an episode's number decide all that happens in it."""

import threading
import time
import traceback
from collections import Counter

from simulator.databases import Database
from simulator.episode import Episode

PROGRESS_EVERY_SECONDS = 30
MAX_FAILURES = 20


class Run:
    def __init__(self, database: Database, seed: int) -> None:
        self.database, self.seed = database, seed
        self.operations, self.events = Counter[str](), Counter[str]()
        self.fingerprints: list[str] = []
        self.failures: list[str] = []
        self._started, self._cpu_before = time.monotonic(), time.process_time()

    def until(self, operations: int, stop: threading.Event) -> None:
        """An episode that fails does not end the run, so that a long one finds more than one fault."""
        print(f"Seed {self.seed}, on {self.database.argument}.", flush=True)
        shown_at = time.monotonic()
        while self.operations.total() < operations and not stop.is_set() and len(self.failures) < MAX_FAILURES:
            self.play(len(self.fingerprints))
            if time.monotonic() - shown_at > PROGRESS_EVERY_SECONDS:
                shown_at = time.monotonic()
                print(self._progress(), flush=True)

    def play(self, number: int, *, is_verbose: bool = False) -> None:
        episode = Episode(self.database, f"{self.seed}/{number}", is_verbose=is_verbose)
        try:
            episode.play()
        except Exception as error:
            repeat = f"scripts/simulate --database {self.database.argument} --seed {self.seed} --episode {number}"
            self.failures.append(
                f"Episode {number} of seed {self.seed} failed at step {episode.steps}. "
                f"{type(error).__name__}: {error}\nRepeat it with: {repeat}"
            )
            print(traceback.format_exc(), self.failures[-1], sep="", flush=True)
        self.operations += episode.operations
        self.events += episode.events
        self.fingerprints.append(episode.journal.hexdigest()[:16])

    def report(self) -> str:
        return "\n".join(
            [
                *_table("Operations (calls into Recall)", self.operations),
                *_table("What happened", self.events),
                f"The last episode's fingerprint is {self.fingerprints[-1]}." if self.fingerprints else "",
                self._progress(),
                *(self.failures or ["All four promises held." if self.operations else "Nothing was checked."]),
            ]
        )

    def _progress(self) -> str:
        done, seconds = self.operations.total(), time.monotonic() - self._started
        rate = done and done / (time.process_time() - self._cpu_before)
        return (
            f"{done:,} operations in {seconds:,.0f} s, {rate:,.0f} for each second of this process's CPU. "
            f"Episodes: {len(self.fingerprints):,}. Failed: {len(self.failures)}."
        )


def _table(title: str, counts: Counter[str]) -> list[str]:
    return [f"{title}:", *(f"{count:>11,}  {name}" for name, count in sorted(counts.items()))]
