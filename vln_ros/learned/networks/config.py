"""What a network is: its sizes and parts. A checkpoint stores this beside the weights."""

from __future__ import annotations

from typing import Literal

from pydantic import Field, model_validator

from vln_ros.core.settings import Section
from vln_ros.learned.settings import Fusion, Switches

_MAX_WIDTH, _MAX_LAYERS = 16_384, 128


class Plugins(Section):
    """The baselines that S-EGIU is compared with."""

    memtok: bool = Field(default=False, description="MemTok: 16 tokens that sum up what was seen.")
    backtrack: bool = Field(default=False, description="Backtrack: an unsure policy is nudged to go back.")
    kv_cache: bool = Field(default=False, description="KV-Cache: the instruction retrieves from the last 64 places.")
    path_prior: bool = Field(default=False, description="PathPrior: a node gains by its likeness to the instruction.")
    c2f_ground: bool = Field(default=False, description="C2F-Ground: the five likeliest objects get a closer reading.")


class NetworkConfig(Section):
    """The defaults are DUET's published R2R model, with no additions."""

    encoder: str = Field(
        default="google/vit-base-patch16-224", description="The image model of its features, if their file names none."
    )
    tokenizer: str = Field(default="google-bert/bert-base-uncased", description="On Hugging Face, or a folder.")
    backbone: Literal["duet", "history"] = Field(
        default="duet", description="`duet`, or `history`: a transformer over the steps so far, with no graph."
    )
    width: int = Field(default=768, ge=1, le=_MAX_WIDTH, description="Of every token.")
    heads: int = Field(default=12, ge=1, description="Attention heads.")
    feed_forward: int = Field(default=3072, ge=1, le=4 * _MAX_WIDTH, description="Hidden width of each layer's MLP.")
    vocabulary: int = Field(default=30_522, ge=1, le=1_000_000, description="Rows of the word table.")
    positions: int = Field(default=512, ge=1, le=100_000, description="The most tokens that it can read.")
    step_ids: int = Field(
        default=100, ge=2, le=100_000, description="Times of a node's last visit that it tells apart."
    )
    view_width: int = Field(default=768, ge=1, le=_MAX_WIDTH, description="Columns of a view's feature.")
    view_sectors: int = Field(
        default=0, ge=0, le=12, description="Pool the views into this many tokens, which is cheaper; 0 keeps all 36."
    )
    object_width: int = Field(default=0, ge=0, le=_MAX_WIDTH, description="Columns of an object's; 0 for no objects.")
    text_layers: int = Field(default=9, ge=0, le=_MAX_LAYERS, description="Of the text encoder.")
    panorama_layers: int = Field(default=2, ge=0, le=_MAX_LAYERS, description="Of the panorama encoder.")
    cross_layers: int = Field(default=4, ge=0, le=_MAX_LAYERS, description="In each of the global and local branches.")
    fusion: Fusion = Field(default="dynamic", description="Of those branches: `dynamic`, `avg`, `global` or `local`.")
    dropout: float = Field(default=0.1, ge=0, lt=1, description="Inside the network, in training.")
    switches: Switches = Switches.only()
    plugins: Plugins = Plugins()
    value_width: int = Field(default=256, ge=1, le=_MAX_WIDTH, description="Width of the value-map branch.")
    value_heads: int = Field(default=4, ge=1, description="Its attention heads.")
    value_layers: int = Field(default=2, ge=1, le=_MAX_LAYERS, description="Its layers.")

    @model_validator(mode="after")
    def _heads_divide_width(self) -> NetworkConfig:
        for width, heads in ((self.width, self.heads), (self.value_width, self.value_heads)):
            if width % heads:
                raise ValueError(f"{heads} heads do not divide a width of {width}")
        return self

    @property
    def layer(self) -> tuple[int, int, int, float]:
        """The arguments of each of the backbone's transformer layers."""
        return self.width, self.heads, self.feed_forward, self.dropout
