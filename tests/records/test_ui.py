import re
import socket
import subprocess
import sys

import pytest

from bakeoff.records import journal
from bakeoff.records.recorder import Recorder


def test_a_browser_finds_the_study_sorts_its_trials_and_opens_the_report(
    churn, chromium, server_process, port, tmp_path
):
    from playwright.sync_api import expect, sync_playwright

    def trials_shown():
        links = page.get_by_role("link", name=re.compile(r"^\w+-\d+$")).all()
        return [link.inner_text() for link in sorted(links, key=lambda a: a.bounding_box()["y"])]

    def wait_for_order(sign):
        for _ in range(100):
            shown = [sign * scores[name] for name in trials_shown()]
            if len(shown) == len(scores) and shown == sorted(shown):
                return
            page.wait_for_timeout(300)
        pytest.fail(f"The trials are in the order {trials_shown()}.")

    trials = [event for event in journal.read(churn.journal) if event["event"] == "trial"]
    scores = {f"{trial['family']}-{trial['number']}": trial["score"] for trial in trials}
    command = [sys.executable, "-m", "bakeoff", "ui", "--port", port]
    offline = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"]
    with server_process(command, port, stdout=subprocess.PIPE) as ui, sync_playwright() as driver:
        assert ui.stdout.readline().startswith(f"http://127.0.0.1:{port}/#/experiments/1/".encode())
        browser = driver.chromium.launch(executable_path=chromium, args=offline)
        page = browser.new_page(viewport={"width": 1400, "height": 800})
        page.set_default_timeout(60_000)
        page.goto(f"http://127.0.0.1:{port}/")
        heading = page.get_by_role("columnheader", name="score").last
        heading.wait_for()
        wait_for_order(1)
        page.screenshot(path=tmp_path / "runs.png")
        heading.get_by_text("score").click()
        wait_for_order(-1)

        page.get_by_role("row").get_by_role("link", name="churn", exact=True).click()
        page.get_by_role("tab", name="Artifacts").click()
        page.get_by_text("report.html").first.click()
        report = page.frame_locator("iframe").locator("body")
        expect(report).to_contain_text("logistic", timeout=60_000)
        page.screenshot(path=tmp_path / "report.png")
    assert ui.returncode == 0


def test_a_busy_port_is_a_clear_error(churn, command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        code, _, error = command("ui", "--port", port)
    assert code == 2
    assert f"port {port}: address already in use" in error


def test_a_folder_with_no_records_is_a_clear_error(command, port):
    code, _, error = command("ui", "--port", port)
    assert (code, "no records" in error) == (2, True)


@pytest.mark.parametrize("uri", ["mlflow_server"], indirect=True)
def test_a_server_is_linked_to_and_a_killed_study_is_closed(records, write, command, until):
    study = write(kind="compare")
    with Recorder() as recorder:
        recorder.follow(study.folder)
        until(lambda: records.runs(study.name))
    study.trial()
    code, output, _ = command("ui")
    runs = records.by_name(study.name)
    assert (code, runs[study.name].info.status, len(runs)) == (0, "KILLED", 2)
    assert output.startswith("http://127.0.0.1:")
    assert f"/#/experiments/{runs['tree-0'].info.experiment_id}/runs" in output
