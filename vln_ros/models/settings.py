"""Which pretrained models to use."""

from typing import Literal

from pydantic import Field

from vln_ros.core.settings import Device, Section

_DEVICE_OR_NONE = r"^(|auto|cpu|cuda(:\d+)?)$"


class ModelSettings(Section):
    encoder: str = Field(
        default="google/siglip2-base-patch16-224",
        description="The image-text model: a SigLIP model's name on Hugging Face or its folder, or "
        "`open_clip:ARCHITECTURE:WEIGHTS`, where the weights are a tag or a file.",
    )
    segmenter: Literal["auto", "geometric", "sam2", "mobile_sam"] = Field(
        default="auto",
        description="What cuts a frame into segments. `auto` is `geometric` on a CPU, `mobile_sam` on a Jetson's GPU "
        "and `sam2` on any other.",
    )
    device: Device = Field(
        default="",
        pattern=_DEVICE_OR_NONE,
        description="Where the segmenter and the image-text model run, apart from the map. Empty, it is `device`.",
    )
    text_device: Device = Field(
        default="",
        pattern=_DEVICE_OR_NONE,
        description="Where that model's text half runs. Empty, it is `models.device`. On the CPU, the nodes share one "
        "copy of it.",
    )
    precision: Literal["auto", "float16", "bfloat16", "float32"] = Field(
        default="auto",
        description="Of the image models' arithmetic. `auto` is `float16` on CUDA, `bfloat16` on a CPU that has "
        "instructions for it, and else `float32`.",
    )
    sam2: str = Field(default="facebook/sam2.1-hiera-tiny", description="SAM 2's name on Hugging Face, or its folder.")
    sam2_size_px: int = Field(
        default=1024, ge=512, le=1024, multiple_of=128, description="The side of the square image that SAM 2 sees."
    )
    mobile_sam: str = Field(default="~/.cache/vln_ros/mobile_sam.pt", description="The file of MobileSAM's weights.")
    prompts_per_side: int = Field(
        default=16, ge=1, le=64, description="Either SAM is prompted at a square grid with this many points a side."
    )
