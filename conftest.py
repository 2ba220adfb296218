"""Runs the examples in the manual."""

import shlex

import pytest
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser

from edgegauge.cli import run


@pytest.fixture(scope="module")
def empty_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("manual"))
        yield


def run_commands(example):
    """Blocks marked bash are run; those marked sh need outside data or a person."""
    for line in example.parsed.replace("\\\n", " ").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert (program, run(arguments)) == ("edgegauge", 0), line


parsers = [PythonCodeBlockParser(), CodeBlockParser("bash", run_commands)]
pytest_collect_file = Sybil(parsers, patterns=["*.md"], fixtures=["empty_folder"]).pytest()
