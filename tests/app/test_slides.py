"""The HTML file that steps through a briefing."""

import base64
import io
import re

import numpy as np
import pytest
from browser import wait_for
from commands import forecast, run
from PIL import Image

import skyslice as ss

SIZE, TITLE = (240, 160), '</title><script>document.title = "run"</script> $rate & "more"'


def slides_in(path):
    found = re.findall(r'<img alt="(.*?)" src="data:image/png;base64,(.*?)"', path.read_text())
    return {alt: np.asarray(Image.open(io.BytesIO(base64.b64decode(data)))) for alt, data in found}


def test_a_browser_steps_through_the_times_and_asks_for_nothing(scene, fields, tmp_path, chromium):
    def value(expression):
        return chromium("Runtime.evaluate", expression=expression)["result"].get("value")

    def shown():
        return value("[...document.images].filter(x => x.offsetWidth).map(x => x.alt).join()")

    scene.title, times = TITLE, fields["t"].times[:3]
    scene.save(path := tmp_path / "briefing.html", SIZE, times=times)
    labels = [f"{str(time)[:10]} {str(time)[11:16]} UTC" for time in times]
    assert [*slides_in(path)] == labels
    chromium("Page.navigate", url=path.as_uri())
    wait_for(lambda: shown() == labels[0])
    assert value("document.title") == value("document.querySelector('strong').innerText") == TITLE
    for key, index in (("ArrowRight", 1), ("End", 2), ("ArrowRight", 2), ("ArrowLeft", 1)):
        chromium("Input.dispatchKeyEvent", type="keyDown", key=key)
        assert shown() == labels[index]
    value("document.getElementById('play').click()")
    wait_for(lambda: shown() == labels[0])
    assert value("performance.getEntriesByType('resource').length") == 0


@pytest.mark.parametrize("options", ["", "--flat"])
def test_the_command_writes_a_picture_for_each_step(tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    forecast().to_netcdf("model.nc")
    assert run(f"render model.nc --fill t --size 400x300 {options} -o out.html").status == 0
    slides = slides_in(tmp_path / "out.html")
    assert [label[11:16] for label in slides] == ["00:00", "06:00", "12:00"]
    first, second, _ = slides.values()
    assert first.shape == (300, 400, 3)
    assert (first != second).any()


def test_too_many_pictures_are_refused_and_leave_nothing(tmp_path):
    with pytest.raises(ss.ArgumentError, match="takes 1,000"):
        ss.Scene(ss.Space()).save(tmp_path / "a.html", SIZE, camera="orbit", frames=1001)
    assert not [*tmp_path.iterdir()]
