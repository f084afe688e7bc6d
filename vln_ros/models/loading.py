"""From settings to models. Each model's libraries are imported only when it is chosen.

`device` is always the map's, which the models share unless their own settings name another.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from vln_ros.core.device import resolve_device
from vln_ros.core.errors import VlnError, first_line
from vln_ros.models.protocols import ImageEncoder, Segmenter, TextEncoder
from vln_ros.models.settings import ModelSettings

_OPEN_CLIP = "open_clip:"
_JETSON_MARK = Path("/etc/nv_tegra_release")
_INSTALL = {
    "open_clip": "pip install 'vln_ros[open_clip]'",
    "mobile_sam": "pip install 'vln_ros[mobile_sam]' git+https://github.com/ChaoningZhang/MobileSAM.git",
}
_log = logging.getLogger(__name__)


def image_device(models: ModelSettings, device: str) -> str:
    """The torch device of the segmenter and the image encoder."""
    return resolve_device(models.device, "models.device") if models.device else device


def text_device(models: ModelSettings, device: str) -> str:
    """That of the text encoder. `device` may be `auto`: trying a GPU takes memory, so it is tried only if it counts."""
    if models.text_device:
        return resolve_device(models.text_device, "models.text_device")
    return image_device(models, device) if models.device else resolve_device(device)


def load_image_encoder(models: ModelSettings, device: str) -> ImageEncoder:
    from vln_ros.models.precision import resolve_precision

    device = image_device(models, device)
    dtype = resolve_precision(models.precision, device)
    if models.encoder.startswith(_OPEN_CLIP):
        with _needing("open_clip"):
            from vln_ros.models.encoders.clip import ClipImageEncoder

        return ClipImageEncoder(models.encoder.removeprefix(_OPEN_CLIP), device, dtype)
    from vln_ros.models.encoders.siglip import SiglipImageEncoder

    return SiglipImageEncoder(models.encoder, device, dtype)


def load_text_encoder(models: ModelSettings, device: str) -> TextEncoder:
    device = text_device(models, device)
    if models.encoder.startswith(_OPEN_CLIP):
        with _needing("open_clip"):
            from vln_ros.models.encoders.clip import ClipTextEncoder

        return ClipTextEncoder(models.encoder.removeprefix(_OPEN_CLIP), device)
    from vln_ros.models.encoders.siglip import SiglipTextEncoder

    return SiglipTextEncoder(models.encoder, device)


def load_segmenter(models: ModelSettings, device: str) -> Segmenter:
    name, device = segmenter_name(models, device), image_device(models, device)
    if name == "geometric":
        if models.segmenter == "auto" and device != "cpu":
            _log.warning("the geometric segmenter runs on the CPU; for one on the GPU, add MobileSAM (docs/robot.md)")
        from vln_ros.models.segmenters.geometric import GeometricSegmenter

        return GeometricSegmenter()
    from vln_ros.models.segmenters.prompted import PromptedSegmenter

    if name == "sam2":
        from vln_ros.models.segmenters.sam2 import Sam2

        return PromptedSegmenter(Sam2(models.sam2, models.sam2_size_px, device), models.prompts_per_side)
    with _needing("mobile_sam"):
        from vln_ros.models.segmenters.mobile_sam import MobileSam

    return PromptedSegmenter(MobileSam(Path(models.mobile_sam).expanduser(), device), models.prompts_per_side)


def segmenter_name(models: ModelSettings, device: str) -> str:
    """The segmenter that the settings stand for on this machine."""
    if models.segmenter != "auto":
        return models.segmenter
    if image_device(models, device) == "cpu":
        return "geometric"
    if not _JETSON_MARK.exists():
        return "sam2"
    return "mobile_sam" if all(map(find_spec, ("mobile_sam", "timm", "torchvision"))) else "geometric"


@contextmanager
def _needing(extra: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, RuntimeError) as error:  # torchvision raises the second when it was built for another torch.
        raise VlnError(f"{extra} cannot be imported ({first_line(error)}); run: {_INSTALL[extra]}") from None
