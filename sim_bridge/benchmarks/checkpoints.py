"""Fitting an evaluation to the checkpoint of a learned agent."""

from pathlib import Path

from sim_bridge.benchmarks.job import Job
from sim_bridge.features.recipe import made_with
from sim_bridge.settings import Settings
from vln_ros.core.errors import VlnError
from vln_ros.trained import differences, log_warning, trained_with


def fitted(job: Job, settings: Settings) -> Settings:
    """With only those additions on that the checkpoint has, and DUET's ViT chosen where it needs that."""
    if job.agent != "learned":
        return settings
    from vln_ros.learned.loading import read_checkpoint  # Here, so that the baselines start without torch.

    path, learned = Path(settings.checkpoint).expanduser(), settings.learned
    config = read_checkpoint(path, learned.changed({"attach": False})).config
    use = (learned.use if learned.attach else config.switches).model_dump()
    if (panoramas := job.panoramas(settings)) and not panoramas.exists():  # An untrained addition can do without.
        use["uncertainty_panorama"] = config.switches.uncertainty_panorama
    changes: dict[str, object] = {"learned.use": use}
    if job.scans and config.encoder == settings.learned.assumed_encoder and not settings.benchmark.classifier:
        changes["benchmark.classifier"] = config.encoder
    if job.benchmark.has_objects and not config.object_width:
        raise VlnError(f"{settings.checkpoint}: has no head to choose objects with, which {job.benchmark.value} needs")
    if config.switches.needs_map and job.features and not job.value_maps:
        raise VlnError(
            f"{settings.checkpoint}: reads value maps, but no value_maps.hdf5 lies beside {job.features}; "
            "`vln features` makes it, or switch off learned.use.value_map and learned.use.sampled_uncertainty"
        )
    if job.features and (trained := trained_with(settings.checkpoint)):
        for line in differences(made_with(job.features), trained, settings.checkpoint):
            log_warning(f"{job.features}: {line}")
    return settings.changed(changes)
