"""Runs the Python examples in the manual."""

import pytest
from sybil import Sybil
from sybil.parsers.markdown import PythonCodeBlockParser


@pytest.fixture(scope="module")
def empty_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("manual"))
        yield


pytest_collect_file = Sybil([PythonCodeBlockParser()], patterns=["*.md"], fixtures=["empty_folder"]).pytest()
