import pytest

import skyslice as ss


@pytest.fixture
def read(tmp_path):
    """Open text, bytes or a data set as a file whose name says nothing of its format."""

    def read(content, **options):
        path = tmp_path / "tracks"
        if hasattr(content, "to_netcdf"):
            content.to_netcdf(path, engine="netcdf4")
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ss.open_tracks(path, **options)

    return read
