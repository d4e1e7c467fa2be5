"""A pytest plugin: with --no-skips, a skipped test fails the run."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail if any test is skipped.")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.option.no_skips and reporter and "skipped" in reporter.stats:
        for report in reporter.stats["skipped"]:
            reporter.line(f"\nNo skips are allowed: {report.nodeid}: {report.longrepr[-1]}")
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
