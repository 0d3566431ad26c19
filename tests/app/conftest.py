import pytest
from browser import tab_in
from driving import Driver

import skyslice as ss


@pytest.fixture
def fields():
    return ss.demo_fields(2.5, 12, region=(-50, 30, 30, 70))


@pytest.fixture
def scene(fields):
    scene = ss.Scene()
    scene.add(ss.HorizontalSection(700, fill=fields["t"], contours=fields["z"]))
    scene.add(ss.VerticalSection([(-40, 65), (0, 62), (20, 50)], fill=fields["u"]))
    return scene


@pytest.fixture
def user(scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Driver(scene, (900, 800))


@pytest.fixture
def chromium(tmp_path):
    with tab_in(tmp_path) as call:
        yield call
