"""Units, flags, times and producers' layouts in synthetic tables, and in two real files."""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from track_samples import FLIGHT, assert_same

import skyslice as ss
from skyslice.tracks import leap_seconds

pytestmark = pytest.mark.filterwarnings("error:::skyslice")


def clocks(tracks):
    return [str(time)[:19] for time in tracks.time]


def test_auto_rx_has_flags_for_what_a_sonde_does_not_give(read):
    text = "timestamp,serial,frame,lat,lon,alt,vel_v,vel_h,heading,temp,humidity,pressure,type,"
    text += "freq_mhz,snr,f_error_hz,sats,batt_v,burst_timer,aux_data\n"
    text += "2024-02-13T11:00:00.000Z,S1,1,48,11,900,-9999.0,-9999.0,-9999.0,-273.0,-1.0,-1.0,"
    text += "RS41,402.5,-99.0,0,-1,-1,,\n"
    text += "2024-02-13T11:00:01.000Z,S1,2,48,11,905,-1.0,3.0,90.0,-1.0,55.0,-1.0,"
    text += "RS41,402.5,-1.0,0,9,2.9,08:30:00,\n"
    sonde = read(text)
    expected = {
        **{"vel_v": (-1, "m s-1"), "vel_h": (3, "m s-1"), "heading": (90, "degree")},
        **{"temp": (-1, "degC"), "humidity": (55, "%"), "snr": (-1, "dB")},
        **{"sats": (9, ""), "batt_v": (2.9, "V")},
    }
    for name, (value, unit) in expected.items():
        np.testing.assert_array_equal(sonde[name], [np.nan, value])
        assert sonde.units_of(name) == unit
    assert np.isnan(sonde["pressure_2"]).all() and sonde.units_of("freq_mhz") == "MHz"
    assert (sonde["height"].tolist(), sonde.height_reference) == ([900, 905], "sea level")


def test_sondehub_needs_no_velocities_and_has_lists():
    frame = pd.DataFrame({"serial": "S1", "frame": [2, 1, 3], "lat": 48, "lon": 11})
    frame["alt"] = 100 * frame["frame"]
    frame["datetime"] = [f"2024-02-13T11:00:0{k}.000000Z" for k in frame["frame"]]
    frame["uploader_position"] = [[47.0, 10.0, 500.0], None, [47.0, 10.0, 500.0]]
    assert ss.open_tracks(frame)["height"].tolist() == [100, 200, 300]


def test_a_position_of_readsb_is_as_old_as_it_says(read):
    track = read(
        "now,hex,alt_baro,baro_rate,lat,lon,seen_pos\n1707829500,abc123,1000,64,1,2,20.0\n"
    )
    assert (clocks(track), track.units_of("baro_rate")) == (["2024-02-13T13:04:40"], "ft min-1")


@pytest.mark.parametrize(
    ("headings", "reference"),
    [
        ("altitude,speed", "pressure altitude"),
        ("altitude,hdop", "sea level"),
        ("Altitude (m),speed", "sea level"),
    ],
)
def test_only_pycontrails_own_headings_make_a_pressure_altitude(read, headings, reference):
    track = read(f"time,latitude,longitude,{headings}\n2024-02-13,1,2,3000,1\n", altitude_units="m")
    assert track.height_reference == reference


def test_ibtracs_as_a_file_and_as_a_data_frame(read, tmp_path):
    text = "SID,SEASON,BASIN,NAME,ISO_TIME,LAT,LON,WMO_PRES,USA_LAT,USA_LON,USA_SEAHGT\n"
    text += " ,Year, , , ,degrees_north,degrees_east,mb,degrees_north,degrees_east,ft\n"
    for storm, hour in ("10", "13", "20"):
        text += f"2020{storm},2020,WP,NOT_NAMED,2020-08-01 0{hour}:00:00,20,18{hour},990, , ,12\n"
    for storms in (read(text), ss.open_tracks(pd.read_csv(tmp_path / "tracks"))):
        assert (storms.offsets.tolist(), storms.vertical) == ([0, 2, 3], ())
        assert (storms["lon"][1], storms.units_of("WMO_PRES")) == (-177, "mb")


def test_mptrac_counts_from_2000_and_its_altitude_is_a_pressure(read):
    names = ["time [s]", "altitude [km]", "longitude [deg]", "latitude [deg]", "t [K]", "idx [-]"]
    header = "".join(f"# ${number} = {name}\n" for number, name in enumerate(names, 1))
    first = header + "\n360633600.00 7 10 20 240 0\n360633600.00 14 350 -20 nan 1\n"
    parcels = read(first)
    assert (len(parcels), clocks(parcels)[0]) == (2, "2011-06-06T00:00:00")
    np.testing.assert_allclose(parcels["pressure"], 1013.25 / np.e ** np.array([1, 2]))
    assert (parcels["lon"].tolist(), parcels.units) == ([10, -10], {"t": "K"})
    both = first + first.replace("3600.00", "7200.00")
    assert read(both)["lat"].tolist() == [20, 20, -20, -20] and len(read(both)) == 2
    assert len(read(both.replace("idx", "m"))) == 4


@pytest.mark.parametrize(
    ("headings", "cells", "expected"),
    [
        ("pressure,altitude_ft", "54280,16289", 542.8),
        ("pressure,altitude_ft", "542.8,16289", 542.8),
        ("pressure,altitude_ft", "54.28,16289", 542.8),
        ("pressure,altitude_m", "850,32000", 8.5),
        ("pressure,altitude_m", "8.5,32000", 8.5),
        ("air_pressure,altitude_m", "55,20000", 55),
        ("pressure,height above ground (m)", "52.6,500", 526),
        ("pressure,height", "54280,5000", 542.8),
        ("pressure", "85000", 850),
        ("pressure", "85", 85),
        ("pressure (hPa),altitude_m", "850,32000", 850),
    ],
)
def test_the_only_possible_unit_of_a_pressure_is_taken(read, headings, cells, expected):
    assert read(f"lon,lat,{headings}\n1,2,{cells}\n")["pressure"][0] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    [
        "pressure\n1,2,8500",
        "pressure,height\n1,2,100,16",
        "air_pressure\n1,2,101.3",
        "pressure\n1,2,850\n1,2,99999\n1,2,800",
        "pressure,altitude_m\n1,2,850,1500\n1,2,80000,2000\n1,2,70000,3000",
    ],
)
def test_a_doubtful_unit_of_a_pressure_is_asked_for(read, text):
    with pytest.raises(ss.FileError, match=r"(?i)state (its unit|their units)"):
        read(f"lon,lat,{text}\n")


def test_a_pressure_in_any_weather_and_any_unit(random):
    for _ in range(30):
        height = random.uniform(0, random.choice([500, 12_000, 35_000]), 20)
        scale_height = 29.27 * random.uniform(230, 255)
        pressure = random.uniform(960, 1045) * np.exp(-height / scale_height)
        given = pressure * random.choice([1, 100, 0.1])
        track = ss.open_tracks({"lon": 0, "lat": 0, "altitude_m": height, "pressure": given})
        np.testing.assert_allclose(track["pressure"], pressure)


def test_a_unit_at_the_end_of_a_name(read):
    expected = {
        **{"temperature_C": "degC", "dew point temperature_C": "degC", "theta_K": "K"},
        **{"relative humidity_%": "%", "mixing ratio_g/kg": "g kg-1", "wind speed_m/s": "m s-1"},
        **{"wind direction_degree": "degree", "wspd_ms": "m s-1", "u_m_s": "m s-1"},
        **{"O3_ppbv": "ppbv", "gust kts": "kt", "mslp_hPa": "hPa", "cloud_height_m": "m"},
        **{"air_temp_deg_F": "degF", "flux_W/m2": "W/m2", "age_h": "h", "speed_mph (kt)": "kt"},
        **dict.fromkeys(["q_c", "vel_h", "t_min", "theta_e", "wind_s", "u_m", "yes_y/n"], ""),
    }
    track = read(f"lon,lat,{','.join(expected)}\n{','.join('1' * (len(expected) + 2))}\n")
    assert {name: track.units_of(name.removesuffix(" (kt)")) for name in expected} == expected


def test_a_side_in_the_name_or_in_a_column_of_its_own(read):
    for text in ("lat_S,lon_W\n33.5,70.5\n", "lat,NS,lon,EW\n33.5,S,70.5,W\n"):
        assert (read(text)["lat"][0], read(text)["lon"][0]) == (-33.5, -70.5)
    assert read("lat,NS,lon,EW\n-33.5,S,70.5,E\n")["lat"][0] == -33.5


def test_quantities_and_stated_units_are_honoured():
    from metpy.units import units

    track = ss.open_tracks(
        {
            "lon": [0.5, 1] * units.radian,
            "lat": [1 * units.degree, 2 * units.degree],
            "pressure": xr.DataArray([50, 40], attrs={"units": "kPa"}),
            "height": [1, 2] * units.mile,
            "speed": xr.DataArray([10, 20] * units.knot),
            "warming": units.Quantity(np.ma.masked_equal([1, 2], 2), "delta_degC"),
        }
    )
    first = [track[name][0] for name in ("lon", "lat", "pressure", "height")]
    np.testing.assert_allclose(first, [np.degrees(0.5), 1, 500, 1609.344])
    assert (track.units_of("speed"), track.differences) == ("knot", {"warming"})
    assert np.isnan(track["warming"][1])
    frame = pd.DataFrame({"lon": [1], "lat": 2, "altitude": 1000, "speed": 5})
    frame.attrs["units"] = {"altitude": "feet", "speed": "knot", "lon": None}
    assert ss.open_tracks(frame)["height"][0] == 304.8


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("time (UTC+1)", "2024-07-13 14:05"),
        ("time (-03:30)", "2024-07-13 09:35"),
        ("time (Europe/Berlin)", "2024-07-13 15:05"),
        ("time (CEST)", "2024-07-13 15:05+02:00"),
        ("time (UTC),timezone", "2024-07-13 13:05,CEST"),
        ("time,timezone", "2024-07-13 13:05,UTC"),
        ("time (hours since 2024-07-13 07:05 -6)", "0"),
        ("date,time", "2024-07-13,1305"),
        ("date,time", "20240713,130500"),
        ("date,time (s)", "2024-07-13,47100"),
        ("date,time (UTC+2)", "2024-07-13,1505"),
        ("date,hour,minute", "2024-07-13,13,5"),
        ("date,time of day", "2024-07-13,13:05"),
        ("date,local time,time_utc", "2024-07-13,15:05,13:05"),
        ("time,time_utc", "2024-07-13 15:05,2024-07-13 13:05"),
        ("time (local),UTC", "2024-07-13 15:05,2024-07-13 13:05"),
        ("date,hour", "2024-07-13,13.0833333334"),
        ("date,time UTC+1", "2024-07-13,14:05"),
        ("date (UTC+1),time", "2024-07-13,14:05"),
        ("date,time,half", "2024-07-13,1:05,PM"),
        ("date,hh,mm,ss", "2024-07-13,13,5,0"),
        ("yyyy,mm,dd,hh,mm", "2024,7,13,13,5"),
        ("year,month,day,time", "2024,7,13,13:05"),
        ("year,month,day,hour_utc,min", "24,7,13,13,5"),
    ],
)
def test_a_time_in_parts_or_in_a_zone(read, headings, cells):
    assert clocks(read(f"{headings},lon,lat\n{cells},1,2\n")) == ["2024-07-13T13:05:00"]


@pytest.mark.parametrize(
    ("headings", "cells", "message"),
    [
        ("time (Pacific Time)", "2024-07-13 14:05", "name the zone"),
        ("date,time_EST", "2024-07-13,14:05", "name the zone"),
        ("date,Local Time", "2024-07-13,14:05", "name the zone"),
        ("time,tz", "2024-07-13 14:05,EDT", "may be in UTC or in 'EDT'"),
        ("time (Europe/Berlin)", "2024-10-27 02:30", "line 2: clocks .* skip or repeat"),
        ("date,time", "2024-07-13,43200", "State its unit"),
        ("date,hour", "2024-07-13,120", "State its unit"),
    ],
)
def test_a_doubtful_zone_or_time_of_day_is_asked_for(read, headings, cells, message):
    with pytest.raises(ss.FileError, match=message):
        read(f"{headings},lon,lat\n{cells},1,2\n")


def test_a_fill_value_is_no_time_and_a_flight_level_may_say_so(read):
    track = read("time,lon,lat,FL\n1707829500,1,2,FL100\n-9999,1,2,100\n1707829560,1,2,Ground\n")
    assert np.isnat(track.time).tolist() == [False, True, False]
    np.testing.assert_allclose(track["height"], [3048, 3048, np.nan])


def test_times_of_other_types():
    def first(**columns):
        return clocks(ss.open_tracks(pd.DataFrame({"lon": [1], "lat": 2, **columns})))[0]

    day = pd.Series(pd.to_datetime(["2024-02-13"]))
    assert first(date=day.astype("date32[pyarrow]"), hour=7) == "2024-02-13T07:00:00"
    assert first(date=day, time=pd.Timedelta(hours=7)) == "2024-02-13T07:00:00"
    assert first(date=day.dt.tz_localize("Asia/Tokyo"), time="16:00") == "2024-02-13T07:00:00"
    assert first(date=day.dt.tz_localize("Asia/Tokyo")) == "2024-02-12T15:00:00"
    assert first(time=np.array([b"2024-02-13 07:00"])) == "2024-02-13T07:00:00"
    masked = np.ma.array(np.repeat(day.to_numpy(), 2), mask=[False, True])
    assert clocks(ss.open_tracks({"lon": 1, "lat": 2, "time": masked}))[1] == "NaT"


def test_seconds_of_gps_are_not_counted_from_1970(read):
    text = "gps_time,lon,lat\n1391864700,1,2\n"
    assert read(text).time is None
    assert clocks(read(text, start="1980-01-06")) == ["2024-02-13T13:05:00"]
    stated = text.replace("gps_time", "time (seconds since 1980-01-06 GPS)")
    assert clocks(read(stated)) == ["2024-02-13T13:04:42"]


@pytest.mark.parametrize(
    ("heading", "form"),
    [
        ("time", "{}-{:02}-{:02}T{:02}:{:02}:{:02}Z"),
        ("date,time", "{2}.{1}.{0},{3}:{4:02}:{5:02}"),
        ("year,month,day,hour,minute,second", "{},{},{},{},{},{}"),
    ],
)
def test_a_leap_second_keeps_its_own_instant(read, tmp_path, heading, form):
    readings = [(2016, 12, 31, 23, 59, 59), (2016, 12, 31, 23, 59, 60), (2017, 1, 1, 0, 0, 0)]
    track = read(f"{heading},x,y,z\n" + "".join(f"{form.format(*r)},1,2,3\n" for r in readings))
    np.testing.assert_allclose(np.diff(leap_seconds.elapsed_seconds(track.time)), 1, atol=1e-3)
    assert np.all(np.diff(track.time) > np.timedelta64(0))
    ss.save_tracks(track, tmp_path / "saved.csv")
    assert_same(ss.open_tracks(tmp_path / "saved.csv"), track)


def test_parquet_is_read_as_its_data_frame(read, tmp_path, monkeypatch):
    expected = read(FLIGHT)
    frame = pd.read_csv(tmp_path / "tracks", parse_dates=["time"], index_col="time")
    content = frame.tz_localize("UTC").tz_convert("Asia/Tokyo").to_parquet()
    assert_same(read(content), expected)
    for length in (4, 100, len(content) - 1):
        with pytest.raises(ss.FileError, match="truncated or damaged"):
            read(content[:length])
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(ss.FileError, match=r"Parquet, which needs: .*pip install .*pyarrow"):
        read(content)


def test_a_saved_table_keeps_which_variables_are_differences(tmp_path):
    tracks = ss.Tracks.from_arrays(lon=0, lat=0, t=280, warming=10, bare=1)
    tracks = replace(
        tracks, units={"t": "K", "warming": "K"}, differences=frozenset({"warming", "bare"})
    )
    ss.save_tracks(tracks, tmp_path / "saved.csv")
    again = ss.open_tracks(tmp_path / "saved.csv")
    assert (again.differences, again.units) == (tracks.differences, tracks.units)


@pytest.mark.parametrize("reference", ["sea level", "ground"])
def test_no_flight_level_comes_from_a_geometric_height(tmp_path, reference):
    def route(tracks, levels=None):
        return ss.Route(tracks, levels, departure="2024-02-13", speed=200)

    tracks = ss.Tracks.from_arrays(lon=[0, 1], lat=50, height=12_000, height_reference=reference)
    for use in (route, lambda tracks: ss.save_tracks(tracks, tmp_path / "plan.ftml")):
        with pytest.raises(ss.ArgumentError, match=r"with_pressure\(fields\)"):
            use(tracks)
    assert not list(tmp_path.iterdir()) and route(tracks, 350).flight_levels == (350, 350)
    placed = replace(tracks, variables={**tracks.variables, "pressure": np.full(2, 226.32)})
    ss.save_tracks(placed, tmp_path / "plan.ftml")
    for plan in (placed, ss.open_tracks(tmp_path / "plan.ftml")):
        np.testing.assert_allclose(route(plan).flight_levels, 11_000 / 30.48, atol=0.01)


def test_openskys_parquet(corpus):
    flight = ss.open_tracks(corpus / "faults" / "opensky.parquet")
    assert (flight.offsets.tolist(), flight.names.tolist()) == ([0, 1200], ["RYR2RG"])
    assert clocks(flight)[::1199] == ["2022-02-02T15:45:00", "2022-02-02T16:05:00"]
    np.testing.assert_allclose(flight["lon"][::1199], [4.960739, 2.253604], atol=1e-6)
    np.testing.assert_allclose(flight["lat"][::1199], [45.864522, 44.566412], atol=1e-6)
    assert (flight.height_reference, flight.valid.sum()) == ("pressure altitude", 1199)
    np.testing.assert_allclose(flight["height"][flight.valid], 11_277.6)
    extremes = [flight.minimum("geoaltitude")[0], flight.maximum("geoaltitude")[0]]
    np.testing.assert_allclose(extremes, [11_483.34, 11_551.92])


def test_wyomings_sounding(corpus):
    sonde = ss.open_tracks(corpus / "faults" / "wyoming_2.csv")
    assert (sonde.offsets.tolist(), set(clocks(sonde))) == ([0, 256], {"2023-05-22T11:04:00"})
    ends = [sonde[name][::255].tolist() for name in ("pressure", "height", "temperature_C")]
    assert ends == [[977, 5.8], [345, 34_988], [12.8, -27.7]]
    assert np.isnan(sonde["wind speed_m/s"][-1]) and sonde.maximum("wind speed_m/s") == 26.2
    units = [sonde.units_of(name) for name in list(sonde.variables)[4:]]
    assert units == ["degC", "degC", "degC", "%", "%", "g kg-1", "degree", "m s-1"]
