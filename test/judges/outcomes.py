"""A pytest plugin that writes each test's outcome as JSON, and leaves out the tests that it is told to."""

import json
import os

outcomes = {}


def pytest_collection_modifyitems(items):
    left_out = os.environ["JUDGE_LEAVE_OUT"].split()
    outcomes.update({item.name: "not run" for item in items if item.name in left_out})
    items[:] = [item for item in items if item.name not in left_out]


def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        outcomes[report.nodeid.split("::", 1)[1]] = report.outcome


def pytest_sessionfinish():
    with open(os.environ["JUDGE_OUTCOMES"], "w") as file:
        json.dump(outcomes, file)
