from pathlib import Path

import pytest
from drivers import all_drivers
from session import Session

DRIVERS = all_drivers()


@pytest.fixture(scope="session", params=DRIVERS, ids=[driver.name for driver in DRIVERS])
def session(request, tmp_path_factory):
    folder: Path = tmp_path_factory.mktemp("conformance")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        opened = Session(request.param(), folder)
        yield opened
        opened.driver.close()
