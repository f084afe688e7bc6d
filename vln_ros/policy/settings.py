"""Settings of the policy stage."""

from pydantic import Field

from vln_ros.core.settings import Section


class PolicySettings(Section):
    max_steps: int = Field(
        default=0,
        ge=0,
        le=10_000,
        description="The grounded policy's decisions, looks included. 0 allows one for each m² of the floor that it "
        "knows, and at least 125. In a graph world it allows 50.",
    )
    max_search_m: float = Field(
        default=0.0,
        ge=0,
        description="After driving this far in search of a stop, settle for the best match or give up. 0 allows 0.8 m "
        "for each m² of that floor, and at least 100.",
    )
    max_looks: int = Field(
        default=0,
        ge=0,
        description="The same after searching from this many places. 0 sets no limit, or 32 in a graph world.",
    )
    sure_relevance: float = Field(
        default=0.85, ge=0.5, le=1, description="A match this good ends the search at once. Later, less will do."
    )
    min_confidence: float = Field(
        default=0.6,
        ge=0.5,
        le=1,
        description="With less confidence than this, the robot is unsure and has not arrived.",
    )
    min_relevance: float = Field(
        default=0.3,
        gt=0,
        le=0.5,
        description="If the best match is below this when the search ends, it is not found.",
    )
    arrival_tolerance_m: float = Field(
        default=0.5, gt=0, description="A drive that ends farther than this from its waypoint has failed."
    )
    uncertainty_weight: float = Field(
        default=0.3,
        ge=0,
        description="How much more a route costs at full geometric uncertainty. At 0 the robot also takes missing "
        "floor for a certain drop, and does not look at it again.",
    )
