"""Work for the background Blender, whose result is kept under a key made of its content."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from bpy.types import ID

from ...gltf.elements import digest_of
from ...rules.hierarchy import children_of
from ...rules.steps import Steps, within
from ...worker import client
from ...worker.messages import Message, Result, by_address
from ..run import Run
from . import disk

# Slow jobs go to the worker in batches of about this cost, so that little is lost when one is canceled.
_BATCH_COST = 1 << 22


@dataclass(frozen=True)
class Job:
    """`argument` goes to the job's function. All that the result depends on is in it, or is used by the `roots`.

    A `key` stands for an argument that is slow to compare. The result does not depend on what is `ignored`, nor
    on the frame unless it `is_timed`. `cost` is about how many texels it is worth.
    """

    argument: Any
    roots: Sequence[ID]
    key: object = None
    is_timed: bool = True
    ignored: Collection[ID] = ()
    cost: int = 0


def results(
    name: str,
    label: str,
    jobs: Sequence[Job],
    run: Run,
    stretch: tuple[float, float] = (0.4, 0.8),
    is_slow: bool = False,
) -> Steps[list[Any]]:
    """What `run` of the module `name` in `worker/jobs` makes of each job. Its findings go to the export's.

    What `is_slow` is also kept on disk, and an export that may not wait for it gets None.
    """
    keys = []
    for job in jobs:
        keys.append((yield from _key(name, job, run)))
    missing = {key: job for key, job in zip(keys, jobs) if key not in run.cache}
    for key in list(missing) if is_slow else ():
        if data := disk.load(key):
            run.cache[key] = Message(data).load()
            del missing[key]
    if is_slow and missing and run.postponed is not None:
        run.postponed.append(name)
    elif missing:
        yield from within(_ask(name, label, missing, run, is_slow), *stretch)
    find, values = by_address(), []
    for kept in (run.cache.find(key) or Result(None) for key in keys):
        value, findings = kept.load(find) if isinstance(kept, Message) else kept
        run.findings.update(dict.fromkeys(findings))
        values.append(value)
    return values


def _key(name: str, job: Job, run: Run) -> Steps[bytes]:
    prints = run.fingerprints if job.is_timed else run.timeless_fingerprints
    content = prints.digest((yield from prints.used_by(job.roots, job.ignored)))
    argument = Message.of(job.argument, as_key=True).data if job.key is None else repr(job.key)
    return digest_of(
        name, argument, content, run.environment, repr(run.scene.frame_current_final) * job.is_timed
    )


def _ask(name: str, label: str, missing: dict[bytes, Job], run: Run, is_slow: bool) -> Steps[None]:
    costs = list(accumulate(job.cost for job in missing.values()))
    batches = children_of(enumerate(missing), lambda pair: costs[pair[0]] // _BATCH_COST)
    for batch in batches.values():
        keys, (first, last) = [key for _, key in batch], (batch[0][0], batch[-1][0] + 1)
        arguments, roots = (
            [missing[key].argument for key in keys],
            [root for key in keys for root in missing[key].roots],
        )
        counted = f"{label}, {first + 1} of {len(missing)}" if len(batches) > 1 else label
        work = client.call(counted, name, arguments, roots, tuple(keys), is_slow)
        answers = yield from within(work, first / len(missing), last / len(missing))
        for key, answer in zip(keys, answers):
            # The cache outlives every datablock, so a result that has any stays a message.
            run.cache[key] = answer if answer.has_blocks else answer.load()
        if is_slow:
            disk.store({key: answer.data for key, answer in zip(keys, answers)})
