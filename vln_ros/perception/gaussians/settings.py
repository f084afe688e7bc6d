"""Settings of the Gaussian map."""

from typing import TYPE_CHECKING

from pydantic import Field

from vln_ros.core.settings import Section

if TYPE_CHECKING:
    from torch import Tensor


class MapSettings(Section):
    max_gaussians: int = Field(default=400_000, ge=1000, description="The Gaussian budget.")
    max_pictures_mb: float = Field(
        default=16.0, ge=0, le=64, description="The budget for pictures of the instances' best views. 0 keeps none."
    )
    max_pixels: int = Field(default=224 * 224, ge=256, description="Larger frames are shrunk to this for mapping.")
    spacing_px: int = Field(default=2, ge=1, le=16, description="Pixels between new Gaussians, in the shrunk frame.")
    fuse: bool = Field(default=True, description="Update depth, colour and opacity by each keyframe in closed form.")
    planar_depth: bool = Field(
        default=True, description="Render depth where the ray meets each Gaussian's plane, and not at its centre."
    )
    iterations: int = Field(default=0, ge=0, le=1000, description="Optimiser steps on each keyframe.")
    refine_passes: int = Field(
        default=8, ge=0, le=1000, description="Passes over all keyframes at the end of `vln map`."
    )
    estimate_exposure: bool = Field(
        default=True, description="Refining allows for each keyframe's exposure, and renders take that of those nearby."
    )
    polish_keyframes: int = Field(
        default=32, ge=0, le=1000, description="Keyframes that the node holds, to refine the map on when it is idle."
    )
    min_scale_m: float = Field(default=0.008, gt=0, le=0.5, description="Smaller Gaussians are pruned (tau_e).")
    min_opacity: float = Field(default=0.05, ge=0, lt=0.5, description="Fainter Gaussians are pruned (tau_alpha).")
    depth_noise_m: float = Field(default=0.005, gt=0, description="The depth sensor's standard deviation at no range.")
    depth_noise_per_m: float = Field(
        default=0.002, ge=0, description="What that deviation gains with the square of the range, in m / m^2."
    )
    code_noise: float = Field(default=0.1, gt=0, description="The standard deviation of one view's semantic code.")
    estimate_uncertainty: bool = Field(default=True, description="Off, all three uncertainties stay 0.")
    position_prior_m: float = Field(default=0.1, gt=0, description="Prior deviation of a position (delta).")
    scale_prior: float = Field(default=0.1, gt=0, lt=1, description="Prior range of a scale, as a share of it (eta).")
    code_prior: float = Field(default=0.5, gt=0, description="Prior deviation of a semantic code (epsilon).")
    estimate_noise: bool = Field(
        default=True, description="Infer each Gaussian's noise from its residuals. Off, the sensor's model is trusted."
    )
    view_uncertainty: bool = Field(
        default=True,
        description="Rendered geometric uncertainty also counts mixed surfaces, the pose's error and unseen sides.",
    )
    pose_noise_deg: float = Field(default=0.7, ge=0, le=10, description="The deviation of the camera's orientation.")
    fisher_probes: int = Field(
        default=16, ge=1, le=256, description="Random images that estimate Fisher blocks on CUDA. The CPU is exact."
    )
    fisher_damping: float = Field(default=0.001, gt=0, description="Lambda in log det(I + F / lambda).")

    def depth_deviation_m(self, depth_m: "Tensor") -> "Tensor":
        """The sensor's noise model."""
        return self.depth_noise_m + self.depth_noise_per_m * depth_m * depth_m
