"""A run's results: the files that it writes, and the journal from which it resumes."""

import hashlib
import json
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from sim_bridge.code_version import code_version
from sim_bridge.mesh.episodes import write_trajectories
from sim_bridge.mesh.judge import Totals, Verdict, write_scores
from vln_ros.core.files import replacing
from vln_ros.report import Report, Section


@dataclass(frozen=True)
class Result:
    """All that is kept of an episode. `number` is its place in the run, from 0, and `ending` is lines for people."""

    number: int
    trajectory: dict[str, Any]
    verdict: Verdict
    section: Section
    ending: list[str]


_JSON = TypeAdapter(Result)


class Results:
    """The files are rewritten after each episode, so that an interrupted run keeps those it finished.

    Attributes:
        finished: By number. It starts with those that an interrupted run of the same inputs and code left in `out`.
    """

    def __init__(self, out: Path, report: Report, inputs: Iterable[bytes]) -> None:
        digest = hashlib.sha256()
        for part in (*inputs, code_version().encode()):
            digest.update(hashlib.sha256(part).digest())
        self._out, self._report, self._journal = out, report, out / ".unfinished" / digest.hexdigest()[:16]
        self.finished: dict[int, Result] = {}
        for path in self._journal.glob("*.json"):
            try:
                result = _JSON.validate_python(json.loads(path.read_bytes()))
            except ValueError:
                continue  # That episode is driven again.
            self.finished[result.number] = result

    @property
    def totals(self) -> str:
        return Totals.of([each.verdict for each in self._in_order()]).text

    def add(self, result: Result) -> None:
        self._journal.mkdir(parents=True, exist_ok=True)
        with replacing(self._journal / f"{result.number}.json") as partial:
            partial.write_text(json.dumps(_JSON.dump_python(result)))
        self.finished[result.number] = result
        self._write()

    def close(self) -> None:
        """The run is whole, and the next one into its folder starts afresh."""
        self._write()
        shutil.rmtree(self._journal.parent)

    def _write(self) -> None:
        results = self._in_order()
        write_trajectories(self._out / "trajectories.json", [each.trajectory for each in results])
        write_scores(self._out / "scores.json", [each.verdict for each in results])
        self._report.write(self._out / "report.html", [each.section for each in results], self.totals)

    def _in_order(self) -> list[Result]:
        return [self.finished[number] for number in sorted(self.finished)]
