"""Settings of the language stage."""

from urllib.parse import urlsplit

from pydantic import Field, field_validator

from vln_ros.core.settings import Section


class LanguageSettings(Section):
    cgip: bool = Field(
        default=True,
        description="Weigh the clauses by what is seen. Off, a clause ends only when it is carried out or given up.",
    )
    progress_prior: bool = Field(
        default=True,
        description="Take the clauses in order. Off, the best-grounded of those left is active, as in S-EGIU.",
    )
    patience_m: float = Field(
        default=10.0, gt=0, description="How far to search for a landmark on the way before passing over its clause."
    )
    uncertainty_weight: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="The share of its weight that an instance loses at full uncertainty. With 0, no match is in doubt.",
    )
    close_ups: bool = Field(default=True, description="Check each possible match on crops of its best views.")
    refinement_gate: float = Field(
        default=0.5, ge=0, le=1, description="How far a grounded word's state moves to what is seen. 0 turns FGIP off."
    )
    needs_model: str = Field(
        default="HuggingFaceTB/SmolLM2-360M-Instruct",
        description="The causal language model that infers a thing from a need. Empty, needs are refused.",
    )
    needs_encoder: str = Field(
        default="sentence-transformers/all-MiniLM-L6-v2",
        description="The sentence encoder that compares a need with what things are for.",
    )
    keep_needs_models: bool = Field(
        default=True,
        description="Whether those two stay in memory, in 0.9 GB. Otherwise each need waits some seconds for them.",
    )
    endpoint: str = Field(
        default="",
        description="An OpenAI-compatible server to read instructions, such as `http://localhost:11434/v1`.",
    )
    endpoint_model: str = Field(default="", description="The model to ask the endpoint for.")
    endpoint_timeout_s: float = Field(default=20.0, gt=0, le=600, description="How long its whole reply may take.")

    @field_validator("endpoint")
    @classmethod
    def _is_a_plain_url(cls, url: str) -> str:
        parts = urlsplit(url)
        is_plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isascii()
        if url and (not is_plain or parts.query or parts.fragment or "@" in parts.netloc or len(url.split()) > 1):
            raise ValueError("expected a URL such as http://localhost:11434/v1; a key goes in VLN_API_KEY")
        return url
