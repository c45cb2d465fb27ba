"""Work for the background Blender, whose result is kept under a key made of its content."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from bpy.types import ID, Object

from ...gltf.elements import digest_of
from ...rules.steps import Steps, within
from ...worker import client, handover
from ...worker.messages import Message, by_address
from ..run import Run


@dataclass(frozen=True)
class Job:
    """`argument` goes to the job's function. All that the result depends on is in it, or is used by the `roots`.

    It does not depend on where the `placeless` objects are, nor on the frame unless it `is_timed`.
    """

    argument: Any
    roots: Sequence[ID]
    is_timed: bool = True
    placeless: Collection[Object] = ()
    with_materials: bool = True


def results(
    name: str, label: str, jobs: Sequence[Job], run: Run, stretch: tuple[float, float] = (0.4, 0.8)
) -> Steps[list[Any]]:
    """What `run` of the module `name` in `worker/jobs` makes of each job. Its findings go to the export's."""
    keys, settings = [], repr(handover.scene_settings(run.scene)) if jobs else ""
    for job in jobs:
        blocks = yield from run.fingerprints.used_by(job.roots, job.with_materials)
        content = run.fingerprints.digest(blocks, job.placeless)
        keys.append(
            digest_of(name, Message.of(job.argument, as_key=True).data, content, settings * job.is_timed)
        )
    if missing := {key: job for key, job in zip(keys, jobs) if key not in run.cache}:
        arguments = [job.argument for job in missing.values()]
        roots = [root for job in missing.values() for root in job.roots]
        answers = yield from within(client.call(label, name, arguments, roots, tuple(missing)), *stretch)
        for key, answer in zip(missing, answers):
            # The cache outlives every datablock, so a result that has any stays a message.
            run.cache[key] = answer if answer.has_blocks else answer.load()
    find, values = by_address(), []
    for kept in map(run.cache.__getitem__, keys):
        value, findings = kept.load(find) if isinstance(kept, Message) else kept
        run.findings.update(dict.fromkeys(findings))
        values.append(value)
    return values
