"""dt_stage: the size of an upright rectangle that zones are drawn on."""

from dataclasses import asdict

from ..rules import stages
from ..scene.storage import stored
from .extra import Extra

EXTRA = Extra(stored.STAGE, lambda value, _report: asdict(stages.read_stage(value)))
