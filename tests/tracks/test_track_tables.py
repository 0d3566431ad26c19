"""CSV files, data frames and arrays."""

import numpy as np
import pandas as pd
import pytest
from track_samples import FLIGHT, assert_same

import skyslice as ss

pytestmark = pytest.mark.filterwarnings("error")


def test_a_flight(read):
    track = read(FLIGHT)
    assert list(track.to_xarray()) == ["time", "lon", "lat", "height", "speed"]
    np.testing.assert_allclose(track["height"], np.array([1500, 35_000, 12_250]) * 0.3048)
    assert (track.names.tolist(), track.units_of("speed")) == (["TEST1"], "kt")
    assert track.height_reference == "pressure altitude"


def european(text):
    return text.replace(",", ";").replace(".", ",")


@pytest.mark.parametrize(
    "rewrite",
    [
        european,
        lambda text: european(text).replace("35000", "35.000"),
        lambda text: text.replace("35000", '"35,000"').replace("-3.5", "−3.5"),
        lambda text: "\ufeffsep=;\r\n" + text.replace(",", ";").replace("\n", "\r\n"),
        lambda text: text.replace(",", "\t").replace("\n", "\r"),
        lambda text: text.replace(",", " , ").replace("\n", "\n\n,,,,,\n"),
        lambda text: "Longitude and latitude of a flight\nMade up, for a test\n\n" + text,
        lambda text: "# " + text.replace("\n", ",\n") + "# the end\n",
        lambda text: text.replace("time,lon,lat,altitude_ft", "UTC,Longitude,LAT,Altitude [feet]"),
        lambda text: text.replace("_ft", "").replace("sign\n", "sign\nUTC,deg,deg,ft,,\n"),
        lambda text: (
            text.replace("_ft", "")
            .replace("0,2", "0 ft,2")
            .replace("0,4", "0 ft,4")
            .replace("0,3", "0 ft,3")
        ),
        lambda text: text.replace("2024-02-14", text.split("\n")[0] + "\n2024-02-14"),
        lambda text: text + "Total,-5,147.625,48750,965.75,\n",
        lambda text: text.replace("time", "date,time").replace(" 0", ",0").replace(" 1", ",1"),
        lambda text: text.replace("11.25,48.5", "11°15'E,48 30 N").replace("-3.5", "3.5W"),
    ],
)
def test_csv_as_people_save_it(read, rewrite):
    assert_same(read(rewrite(FLIGHT)), read(FLIGHT))


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-02-13T13:05:00Z", "2024-02-13 14:05+01:00", "2024/02/13 13:05", "13.02.2024 13:05"),
        *("13/02/24 13:05:00 UTC", "2/13/2024 1:05 PM", "13-Feb-2024 13:05", "2024-044T13:05:00"),
        *('"Tue, 13 Feb 2024 08:05:00 -0500"', '"February 13th, 2024 1:05 pm"', "202402131305"),
        *("1707829500", "1707829500000", "45335.5451388889"),
    ],
)
def test_spellings_of_a_time(read, spelling):
    assert read(f"time,lon,lat\n{spelling},1,2\n,1,2\n").time.astype(str).tolist() == [
        "2024-02-13T13:05:00.000000",
        "NaT",
    ]


def test_a_date_that_could_be_either_way_round_is_not_guessed(read):
    text = "time,lon,lat\n\n01/01/2024,1,2\n01/02/2024,1,2\n"
    with pytest.raises(ss.FileError, match=r"line 4: in '01/02/2024' .* day_first="):
        read(text)
    assert str(read(text, day_first=False).time[1])[:10] == "2024-01-02"
    assert str(read(text + "13/02/2024,1,2\n").time[1])[:10] == "2024-02-01"


def test_times_with_no_date_wait_for_a_start(read):
    assert read("time (min),x,y,z\n0,1,2,3\n1.5,1,2,3\n").time is None
    for text in (
        "time (min),x,y,z\n0,1,2,3\n1.5,1,2,3\n",
        "time,x,y,z\n23:59,1,2,3\n0:00:30,1,2,3\n",
    ):
        assert str(read(text, start="2024-02-13T23:59").time[1])[:19] == "2024-02-14T00:00:30"
    parts = read("year,month,day,hour,lon,lat\n2024,2,29,6,1,2\n")
    assert str(parts.time[0])[:13] == "2024-02-29T06"


def test_a_bare_altitude_needs_its_unit(read):
    text = FLIGHT.replace("_ft", "")
    with pytest.raises(ss.FileError, match=r"altitude_units=.*--altitude-units"):
        read(text)
    assert read(text, altitude_units="m")["height"][0] == 1500
    assert_same(read(text, altitude_units="ft"), read(FLIGHT, altitude_units="m"))
    with pytest.raises(ss.ArgumentError, match="'m', 'km' or 'ft'"):
        read(text, altitude_units="yards")


@pytest.mark.parametrize(
    ("heading", "metres", "reference"),
    [
        ("height", 100, "sea level"),
        ("Alt AGL (km)", 1e5, "ground"),
        ("height above ground [ft]", 30.48, "ground"),
        ("GPSAltitude_m", 100, "sea level"),
        ("Pressure altitude (ft)", 30.48, "pressure altitude"),
        ("Flight level", 3048, "pressure altitude"),
        ("depth", -100, "sea level"),
        ("wave_height", None, None),
        ("cabin altitude (ft)", None, None),
    ],
)
def test_what_a_height_is_measured_from(read, heading, metres, reference):
    track = read(f"lon,lat,{heading}\n1,2,100\n1,2,-9999\n")
    if metres is None:
        assert track.vertical == ()
    else:
        np.testing.assert_allclose(track["height"], [metres, np.nan])
        assert track.height_reference == reference


def test_flightradar24_is_in_feet_and_one_flight(read):
    text = "Timestamp,UTC,Callsign,Position,Altitude,Speed,Direction\n"
    text += '1707829500,2024-02-13T13:05:00Z,,"48.5,11.25",0,0,90\n'
    text += '1707829560,2024-02-13T13:06:00Z,TEST1,"48.6,11.5",1000,150,90\n'
    track = read(text, altitude_units="m")
    assert (track["lat"].tolist(), track["height"].tolist()) == ([48.5, 48.6], [0, 304.8])
    assert track.names.tolist() == ["TEST1"]


def test_opensky_is_in_metres_and_interleaves_aircraft(read):
    text = "time,icao24,lat,lon,velocity,callsign,onground,baroaltitude,geoaltitude\n"
    text += "1707829500,001e10,50,8,200,ONE  ,False,9000,9100\n"
    text += "1707829500,1e10,51,9,0,TWO,True,,\n1707829510,001e10,50.1,8,200,ONE,False,9010,9110\n"
    tracks = read(text)
    assert (tracks.names.tolist(), tracks.offsets.tolist()) == (["ONE", "TWO"], [0, 2, 3])
    np.testing.assert_array_equal(tracks["height"], [9000, 9010, np.nan])
    assert tracks["onground"].tolist() == [0, 0, 1]


def test_each_flight_of_an_aircraft_is_a_track(read):
    rows = zip("aabaaa", ["", "OUT", "", "", "BACK", ""], strict=True)
    tracks = read("icao24,callsign,lon,lat\n" + "".join(f"{a},{c},1,2\n" for a, c in rows))
    assert (tracks.offsets.tolist(), tracks.names[::2].tolist()) == ([0, 3, 4, 6], ["OUT", "BACK"])


@pytest.mark.parametrize(
    ("headings", "cells"),
    [
        ("alt,gspeed,vspeed,callsign", "10000,300,0,TEST1"),
        ("fa_flight_id,altitude,altitude_change,update_type", "TEST1-1,100,C,A"),
        ("Course,kts,mph,feet", '90,300,345,"10,000"'),
    ],
)
def test_altitudes_of_flight_services(read, headings, cells):
    track = read(f"lat,lon,{headings}\n48.5,11.25,{cells}\n")
    assert (track["height"][0], track.height_reference) == (3048, "pressure altitude")


def test_readsb_has_a_type_in_t_and_no_altitude_on_the_ground(read):
    text = "now,hex,t,alt_baro,lat,lon\n1707829500,abc123,A320,ground,1,2\n"
    track = read(text + "1707829560,abc123,A320,1000,1,2\n")
    np.testing.assert_array_equal(track["height"], [np.nan, 304.8])
    assert (str(track.time[1])[11:16], track["t"][0]) == ("13:06", "A320")


def test_balloons_are_placed_by_height_where_most_pressures_lack(read):
    def balloons(*pressures):
        rows = (f"{serial},1,1,2,900,5,{p}\n" for serial, p in zip("AAB", pressures, strict=True))
        return read("serial,frame,lat,lon,alt,vel_v,pressure\n" + "".join(rows))

    tracks = balloons(-1, "", 910)
    assert (tracks.names.tolist(), tracks.vertical) == (["A", "B"], ("height",))
    assert (tracks["height"].tolist(), tracks["pressure_2"][2]) == ([900] * 3, 910)
    np.testing.assert_array_equal(balloons(-1, 920, 910)["pressure"], [np.nan, 920, 910])


def test_degrees_west_and_south(read):
    track = read("Lat (°S),Lon (°W)\n33.5,70.5\n")
    assert (track["lat"][0], track["lon"][0]) == (-33.5, -70.5)
    assert read("Lat (degrees),Lon (degs)\n-33.5,70.5\n")["lon"][0] == 70.5
    assert read("Lat (°S),Lon (°W)\n33.5S,70.5W\n")["lon"][0] == -70.5
    with pytest.raises(ss.FileError, match="line 2: Lon is in '°W' and negative"):
        read("Lat,Lon (°W)\n33.5,-70.5\n")


def test_pycontrails_and_traffic_and_mss(read):
    flight = read(
        "longitude,latitude,time,altitude,altitude_ft,air_pressure\n1,2,2024-02-13,3048,10000,69700\n"
    )
    assert (flight["pressure"][0], flight["height"][0]) == (697, 3048)
    text = "timestamp,icao24,latitude,longitude,altitude,groundspeed,track,vertical_rate\n"
    flight = read(
        text + "2024-02-13,abc123,1,2,1000,200,90,0\n2024-02-14,abc123,1,2,1000,200,91,0\n"
    )
    assert (len(flight), flight["height"][0]) == (1, 304.8)
    text = "plan\nIndex;Location;Lat (+-90);Lon (+-180);Flightlevel;Pressure (hPa);Comments\n"
    plan = read(
        text + "0;A;61.168;-149.960;350.000;238.416;\n1;7;51.878;-176.646;0.000;1013.250;\n"
    )
    assert (plan["waypoint"].tolist(), plan["pressure"][0]) == (["A", "7"], 238.416)


@pytest.mark.parametrize(
    ("heading", "cells", "count"),
    [
        ("id", "1 1 2 2", 2),
        ("id", "1 2 3 4", 1),
        ("serial", "1 2 3 4", 1),
        ("name", "a b c a", 1),
        ("name", "a b a b", 2),
        ("track", "0 0 1 1", 2),
        ("track", "90.5 90.5 91 91", 1),
        ("flight_id", "a  b ", 2),
    ],
)
def test_which_columns_tell_tracks_apart(read, heading, cells, count):
    assert (
        len(read(f"lon,lat,{heading}\n" + "".join(f"1,2,{c}\n" for c in cells.split(" ")))) == count
    )


def test_long_is_a_longitude_only_where_it_is_an_angle(read):
    assert read("GPS_Lat,GPS_Long\n1,2\n")["lon"][0] == 2
    assert not read("x,y,z,accel_lat,accel_long\n1,2,3,4,5\n").geographic


def test_cartesian_columns(read):
    track = read("x_km y_km z_km vx vy vz\n 7000  0 1  0 7.5 0\n")
    assert (track["z"][0], track["vy"][0], track.frame, track.centre) == (1000, 7500, "", "")
    assert read("x,y,z\n1,2,3\n", frame="j2000").frame == "EME2000"
    assert read("x,y,z,frame,center\n1,2,3,ICRF,Moon\n").centre == "MOON"


def test_a_header_with_one_row_or_none(read):
    header, row = FLIGHT.splitlines(keepends=True)[:2]
    assert read(header + row).offsets.tolist() == [0, 1]
    assert read(header).offsets.tolist() == read(header.strip()).offsets.tolist() == [0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLIGHT[:-20], "line 4: the file ends after 3 of this row's 6 values"),
        (FLIGHT.replace("-3.5", "west"), "line 3: 'west' in column lon is no number"),
        (FLIGHT.replace("49.125", "49,125"), "line 3: 7 values, but the header names 6"),
        (FLIGHT.replace("48.5", "48,5,0"), "line 2: 8 values"),
        (FLIGHT.replace("49.125", "149"), "line 3: the latitude 149"),
        (FLIGHT.replace("02-14", "02-30"), "line 4: '2024-02-30 00:15:00' is no date"),
        (FLIGHT.replace(":30", ":30 CET"), "line 3: .* is no date"),
        (FLIGHT.replace("time", "time (CET)"), "Give UTC"),
        (FLIGHT.replace("-3.5", '"-3.5'), "line 3: a quote"),
        ('lon,lat,note\n1,2,"two\nlines"\n1,x,\n', "line 4: 'x'"),
        ("lon,lat,pressure\n1,2,8500\n", "line 2: pressure is no pressure in hPa"),
        (
            "x;y;z\n1;2;3\n1.234;2;3\n",
            r"line 3: the '\.' in '1.234' may mark decimals or thousands",
        ),
        ("x;y;z\n1,234;2;3\n", "line 2: the ',' in '1,234' may mark"),
        ("x (parsec),y,z\n1,2,3\n", "'parsec', is unknown"),
    ],
)
def test_faults_are_named_with_their_place(read, text, message):
    with pytest.raises(ss.FileError, match=message):
        read(text)


def test_a_data_frame_reads_as_its_file_does(read, tmp_path):
    expected = read(FLIGHT)
    frame = pd.read_csv(tmp_path / "tracks")
    assert_same(ss.open_tracks(frame), expected)
    index = pd.DatetimeIndex(frame.pop("time").values, tz="UTC").tz_convert("Asia/Tokyo")
    frame = frame.set_index(index).convert_dtypes()
    before = frame.copy()
    assert_same(ss.open_tracks(frame), expected)
    pd.testing.assert_frame_equal(frame, before)
    with pytest.raises(ss.FileError, match="The data frame: there are no positions"):
        ss.open_tracks(frame[["lat"]])


def test_arrays(random):
    values = random.uniform(1, 80, (2, 5, 3))
    names = ["lon", "lat", "pressure"]
    arrays = dict(zip(names, np.moveaxis(values, -1, 0), strict=True))
    expected = ss.Tracks.from_arrays(**arrays)
    assert_same(ss.open_tracks(values, columns=names), expected)
    assert_same(ss.open_tracks(values[1], columns=names), expected[1])
    assert_same(ss.open_tracks(arrays), expected)
    assert_same(
        ss.open_tracks(np.rec.fromarrays(list(arrays.values()), names="lon,lat,p")), expected
    )
    assert_same(ss.open_tracks(expected.to_xarray()), expected)
    assert ss.open_tracks({"lon": np.ma.masked_equal([1, 2], 2), "lat": 0}).valid.tolist() == [1, 0]
    for wrong in (values, {"lon": [1, 2], "lat": [1, 2, 3]}, {}, {"lon": [1j], "lat": 0}, 5):
        with pytest.raises(ss.SkysliceError):
            ss.open_tracks(wrong)


@pytest.mark.parametrize("header", ["hour.inc,date2,date", "hour_along,traj_dt,traj_dt_i"])
def test_back_trajectories_are_divided_by_their_hours_and_keep_their_own_times(read, header):
    rows = [
        f"1,{50 + age},{day},900,{-age},2020-03-0{day} 0{6 - age}:00:00,2020-03-0{day} 06:00:00"
        for day in (1, 2)
        for age in range(3)
    ]
    tracks = read("\n".join([f"receptor,lat,lon,height,{header}", *rows]))
    assert [track["lon"].tolist() for track in tracks] == [[1] * 3, [2] * 3]
    assert [str(time)[8:13] for time in tracks[1].time] == ["02T06", "02T05", "02T04"]
    assert tracks.height_reference == "ground"


def test_a_storms_name_in_another_year_is_another_storm(read):
    rows = [f"Ana,{year},7,{day},20,{year - 2050}" for year in (2001, 2007) for day in (1, 2, 3)]
    tracks = read("\n".join(["name,year,month,day,lat,long", *rows]))
    assert [track["lon"].tolist() for track in tracks] == [[-49] * 3, [-43] * 3]
    assert tracks.names.tolist() == ["Ana", "Ana"]


def test_the_north_atlantic_is_not_missing(read):
    tracks = read("SID,BASIN,LAT,LON,GUST\nA1,NA,20,-50,NA\nA1,NA,21,-51,30")
    assert tracks.texts["BASIN"].tolist() == ["NA", "NA"] and np.isnan(tracks["GUST"][0])
    assert read("BASIN,LAT,LON\n3,20,-50\n4,21,-51")["BASIN"].tolist() == [3, 4]
