import pytest

from edgegauge.grading.samples import generated_samples
from edgegauge.grading.session import Session
from edgegauge.grading.tasks import tasks_of
from edgegauge.quality.settings import ScoreSettings


@pytest.fixture(scope="package")
def tasks():
    return tasks_of(generated_samples(0, ScoreSettings()))


@pytest.fixture
def start_session(tasks, tmp_path):
    return lambda tasks=tasks: Session(tasks, 5.0, tmp_path / "grades.json", tmp_path / "grades-weights.json")
