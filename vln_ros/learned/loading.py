"""From settings to a checkpoint."""

from pathlib import Path

from vln_ros.core.errors import VlnError
from vln_ros.learned.checkpoint import Checkpoint
from vln_ros.learned.duet_files import read_duet
from vln_ros.learned.settings import LearnedSettings, Switches


def read_checkpoint(path: Path, settings: LearnedSettings) -> Checkpoint:
    """Ours or DUET's, whatever the file's name, with the additions that the settings ask for."""
    try:
        with path.open("rb") as file:
            is_safetensors = file.read(10)[8:] == b'{"'
    except OSError as error:
        raise VlnError(f"{path}: {error.strerror}") from None
    checkpoint = Checkpoint.read(path) if is_safetensors else read_duet(path, settings)
    config = checkpoint.config
    if settings.heads not in (0, config.heads):
        raise VlnError(f"{path}: has {config.heads} attention heads, not {settings.heads}; leave out --heads")
    had = config.switches.model_dump()
    use = {name: on and (settings.attach or had[name]) for name, on in settings.use}
    if had["cgip"] and use["cgip"]:  # It has learned one way to pick a clause, and the other would be random.
        if had["tracking"] and not use["tracking"]:
            raise VlnError(f"{path}: its CGIP works only with tracking; switch off learned.use.cgip too, or neither")
        use["tracking"] = had["tracking"]
    return checkpoint.switched(Switches(**use))


def open_checkpoint(path: str, settings: LearnedSettings, encoder: str) -> Checkpoint:
    """The same, refused unless it was trained on the features of this image encoder."""
    checkpoint = read_checkpoint(Path(path).expanduser(), settings)
    if checkpoint.config.encoder != encoder:
        raise VlnError(
            f"{path}: needs features of {checkpoint.config.encoder}, and would be given those of {encoder}; "
            "see docs/models.md"
        )
    return checkpoint
