"""Which code this is, so that a run never resumes from the results of other code."""

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

import vln_ros
from vln_ros.core.files import content_digest

_PACKAGES = (Path(vln_ros.__file__).parent, Path(__file__).parent)


@cache
def code_version() -> str:
    """The package's version, and a digest of its source and data files."""
    digest = hashlib.sha256()
    for package in _PACKAGES:
        for path in sorted(package.rglob("[!.]*[!~]")):
            if path.is_file() and "__pycache__" not in path.parts:
                digest.update(f"{path.relative_to(package.parent)} {content_digest(path)}".encode())
    try:
        version = metadata.version("vln_ros")
    except metadata.PackageNotFoundError:  # Run from a checkout.
        version = "0"
    return f"{version}+{digest.hexdigest()[:12]}"
