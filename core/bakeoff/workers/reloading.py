"""A third party's model that saves but will not load must fail its trial, not spoil the blend."""

import warnings

from bakeoff.contract.registry import installed
from bakeoff.model.serial import Unpacker
from bakeoff.workers.job import Job, Result, classifier_of, reason_for


class Reloader:
    """Loads the first model of each family and chain. Built-ins are proven by their tests."""

    def __init__(self) -> None:
        self._proven: set[tuple[str, str]] = set()

    def checked(self, job: Job, result: Result) -> Result:
        kind = job.classifier, job.config.chain
        if result.pipeline is None or kind in self._proven:
            return result
        origins, pipeline = installed().origins, result.pipeline
        steps = [s for s in pipeline.steps if not origins["preprocessor", s.preprocessor].own]
        try:
            with warnings.catch_warnings(action="ignore"):
                for step in steps:
                    Unpacker().unpack(result.blobs[step.blob])
                # What a guest may hold is for the caller to say.
                if not job.guest and not origins["classifier", job.classifier].own:
                    Unpacker().unpack(result.blobs[pipeline.blob], classifier_of(job).load)
        except (Exception, SystemExit) as error:
            reason = f"its saved model does not load: {reason_for(error)}"
            return Result(job.key, error=reason, seconds=result.seconds)
        self._proven.add(kind)
        return result
