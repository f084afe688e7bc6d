"""A folder of results that resumes, that several processes can share, and that holds the work of one agent only."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from sim_bridge.code_version import code_version
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.core.files import content_digest, replacing
from vln_ros.core.yaml_file import brief

Result = dict[str, Any]

ORIGIN = "origin.json"


class Origin(BaseModel):
    """What made some results. `settings` are before an arm's changes, and `files` are digests by name."""

    code: str
    settings: dict[str, Any]
    files: dict[str, str]

    def differences(self, now: "Origin") -> Iterator[str]:
        """A file that only one of the two has read is no difference: arms read different ones."""
        if self.code != now.code:
            yield f"other code ({self.code}, and this is {now.code})"
        for key, value in now.settings.items():
            if (before := self.settings.get(key, value)) != value:
                yield f"{key}={before} (now {value})"
        yield from (f"another {name}" for name, digest in now.files.items() if self.files.get(name, digest) != digest)


class ResultFolder:
    """Its origin is written with its first result, so a run that fails to start claims nothing.

    Args:
        files: What the results depend on besides the code, the settings and the checkpoint.
        patterns: Where in it results lie, as globs.
    """

    def __init__(self, path: Path, settings: Settings, files: Mapping[str, Path], patterns: Sequence[str]) -> None:
        self.path, self._patterns = path, patterns
        files = {**files, "checkpoint": Path(settings.checkpoint)} if settings.checkpoint else files
        digests = {name: content_digest(file) for name, file in files.items() if file.is_file()}
        values = settings.flat() | {"device": settings.device.partition(":")[0]}  # Each process may have its own GPU.
        self._origin = Origin(code=code_version(), settings=values, files=digests)

    def mismatch(self) -> str:
        """How the results that it holds differ in their origin from this run's. Empty if they do not."""
        has_results = any(
            any(self.path.glob(each)) for each in self._patterns
        )  # First, as the origin is written first.
        if (found := self._found()) is None:
            return f"{self.path} has results, and no {ORIGIN} to say what made them" if has_results else ""
        differences = ", ".join(found.differences(self._origin))
        return differences and f"{self.path} has results that were made with {brief(differences, 300)}"

    def check(self) -> None:
        if mismatch := self.mismatch():
            raise VlnError(f"{mismatch}; give another --out, or print them with --arms and no arm")

    def once(self, path: Path, trial: Callable[[], Result]) -> Result | None:
        """Run a trial and keep its result, unless that is there already or another process is at it."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(Timeout), FileLock(path.with_suffix(".lock"), timeout=0):
            if not path.exists():
                result = trial()
                self._claim()
                with replacing(path) as partial:
                    partial.write_text(json.dumps(result))
                return result
        return None

    def _claim(self) -> None:
        with FileLock((self.path / ORIGIN).with_suffix(".lock")):
            found = self._found()
            if found is not None:
                self.check()
            origin = self._origin.model_copy(update={"files": (found.files if found else {}) | self._origin.files})
            if origin != found:
                with replacing(self.path / ORIGIN) as partial:
                    partial.write_text(origin.model_dump_json(indent=1), encoding="utf-8")

    def _found(self) -> Origin | None:
        try:
            return Origin.model_validate_json((self.path / ORIGIN).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise VlnError(f"{self.path / ORIGIN} is damaged, or is not this benchmark's; give another --out") from None
