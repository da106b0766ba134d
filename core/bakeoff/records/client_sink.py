"""Writes through MLflow's client: to a tracking server, or to any store that it knows."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

from mlflow import MlflowClient, MlflowException
from mlflow.entities import (
    Dataset,
    DatasetInput,
    InputTag,
    LoggedModelOutput,
    Metric,
    Param,
    RunTag,
    ViewType,
)

from bakeoff.records import bundle
from bakeoff.records.runs import LINES, Run
from bakeoff.records.sink import (
    MODEL_NAME,
    STUDY_ID,
    TRAINING,
    Expect,
    Sink,
    Stored,
    dataset_fields,
)
from bakeoff.records.tracking import answer_seconds

SLOWEST_UPLOAD = 500e3
"""In bytes a second."""
LONGEST_SCHEMA = 1_000_000
THREADS = 4


class ClientSink(Sink):
    batch, run_seconds, closing_seconds = 2 * THREADS, 0.05, 0.6

    def __init__(self, uri: str, expect: Expect) -> None:
        super().__init__()
        self._client, self._expect = MlflowClient(uri), expect
        self._threads = ThreadPoolExecutor(THREADS)

    def find(self, study_id: str) -> str | None:
        found = self._ask().search_experiments(filter_string=f"tags.`{STUDY_ID}` = '{study_id}'")
        return found[0].experiment_id if found else None

    def study_runs(self, experiment: str) -> list[str]:
        found = self._ask().search_runs([experiment], f"tags.`{LINES}` LIKE '1-%'")
        return [run.info.run_id for run in found]

    def write(self, runs: list[Run]) -> None:
        # A run needs its parent's ID, so only siblings can go side by side.
        for _, siblings in groupby(runs, lambda run: run.parent):
            list(self._threads.map(self._write, siblings))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)

    def _ask(self, upload: Path | None = None) -> MlflowClient:
        """The client, for one request, or to upload a folder with a request for each file."""
        sizes = [file.stat().st_size for file in upload.rglob("*")] if upload else []
        self._expect(answer_seconds() * (1 + len(sizes) / 2) + sum(sizes) / SLOWEST_UPLOAD)
        return self._client

    def _write(self, run: Run) -> None:
        tags, params = self._tags(run), run.params
        if stored := self.stored.get(run.line):
            run_id = stored.id
            if run.deleted:
                self._ask().delete_run(run_id)
                self._remember(run, run_id)
                return
            has = self._ask().get_run(run_id).data.params
            params = {key: value for key, value in params.items() if key not in has}
        else:
            begun = tags | {LINES: f"{run.line}-0"}
            run_id = self._ask().create_run(self.experiment, run.started, begun).info.run_id
        self._attach(run, run_id)
        metrics = [Metric(key, *logged, step) for (key, step), logged in run.metrics.items()]
        batch = metrics, [Param(*pair) for pair in params.items()]
        # The client splits a large batch, and the last tag must not arrive before the rest.
        if len(metrics) + len(params) > 100:
            self._ask().log_batch(run_id, *batch, synchronous=True)
            batch = [], []
        self._ask().log_batch(run_id, *batch, [RunTag(*t) for t in tags.items()], synchronous=True)
        if run.status != "RUNNING":
            self._ask().set_terminated(run_id, run.status, run.ended)
        elif stored and stored.status != run.status:
            self._ask().update_run(run_id, run.status)
        self._remember(run, run_id)

    def _attach(self, run: Run, run_id: str) -> None:
        if run.data:
            fields = dataset_fields(run.data)
            if len(fields["schema"]) > LONGEST_SCHEMA:
                del fields["schema"]
            self._ask().log_inputs(run_id, [DatasetInput(Dataset(**fields), [InputTag(*TRAINING)])])
        if run.files:
            with tempfile.TemporaryDirectory() as folder:
                bundle.place(run.files, Path(folder))
                self._ask(Path(folder)).log_artifacts(run_id, folder)
        if run.model:
            self._log_model(run.model, run.model_line, run_id)

    def _log_model(self, file: Path, line: int, run_id: str) -> None:
        """Each step can be taken again, and the last one marks the model as whole."""
        models = self._ask().search_logged_models([self.experiment])
        model = next((each for each in models if each.tags.get(LINES) == str(line)), None)
        if model is None:
            model = self._ask().create_logged_model(
                self.experiment, MODEL_NAME, run_id, {LINES: str(line)}
            )
        elif model.status == "READY":
            return
        with tempfile.TemporaryDirectory() as folder:
            bundle.write_model(file, Path(folder), run_id, model.model_id)
            self._ask(Path(folder)).log_model_artifacts(model.model_id, folder)
        outputs = self._ask().get_run(run_id).outputs.model_outputs
        if all(output.model_id != model.model_id for output in outputs):
            self._ask().log_outputs(run_id, [LoggedModelOutput(model.model_id, line)])
        self._ask().finalize_logged_model(model.model_id, "READY")

    def _create_experiment(self, name: str, tags: dict[str, str]) -> str | None:
        try:
            return self._ask().create_experiment(name, tags=tags)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        return None

    def _stored_runs(self) -> list[Stored]:
        kept: dict[int, Stored] = {}
        # A request that was given up on may have made its run after all.
        for run in sorted(self._listed(self.experiment), key=lambda r: (r.deleted, -r.last_line)):
            if kept.setdefault(run.line, run) is not run and not run.deleted:
                self._ask().delete_run(run.id)
        return list(kept.values())

    def _listed(self, experiment: str) -> Iterator[Stored]:
        token = None
        while True:
            page = self._ask().search_runs([experiment], "", ViewType.ALL, 200, page_token=token)
            for run in page:
                if lines := run.data.tags.get(LINES):
                    info = run.info
                    yield Stored.tagged(info.run_id, lines, info.status, info.lifecycle_stage)
            if not (token := page.token):
                return

    def _registered(self, experiment: str) -> list[str]:
        return [
            f"{version.name} version {version.version}"
            for run_id in self.study_runs(experiment)
            for version in self._ask().search_model_versions(f"run_id = '{run_id}'")
        ]

    def _delete_experiment(self, experiment: str) -> None:
        self._ask().delete_experiment(experiment)
