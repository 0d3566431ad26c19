"""Small synthetic track files, one or more for each text format."""

import json

import numpy as np
import xarray as xr
from synthetic_data import LAGRANTO, OEM


def assert_same(tracks, expected):
    xr.testing.assert_identical(tracks.to_xarray(), expected.to_xarray())
    assert list(tracks.to_xarray()) == list(expected.to_xarray())
    np.testing.assert_array_equal(tracks.offsets, expected.offsets)
    np.testing.assert_array_equal(tracks.names, expected.names)


HYSPLIT = """\
     1     1
    GDAS    79    12    29     0     0
     2 BACKWARD OMEGA
    79    12    31     1   40.000  -90.000    10.0
    79    12    31     1   41.000 -100.000   500.0
     2 PRESSURE THETA
     1     1    79    12    31     1     0     0     0.0   40.000  -90.000     10.0    990.0   280.0
     2     1    79    12    31     1     0     0     0.0   41.000 -100.000    500.0    930.0   284.0
     1     1    79    12    30    23    30     0    -1.5   40.500  -91.000     20.0    989.0   280.5
     2     1    79    12    30    23    30     0    -1.5   41.500 -101.000    600.0    920.0   285.0
"""

ICARTT = """\
21, 1001
Synthetic
Synthetic
Synthetic flight
Tests
1, 1
2020, 01, 02, 2020, 02, 01
0
Start_UTC, seconds
4
1, 1, 0.1, 0.001
-9999, -9999, -9999, -99999
Lat, degrees_N
Lon, degrees_E
GPS_Altitude, ft, above mean sea level
O3, ppmv
0
3
ULOD_FLAG: -77777
LLOD_FLAG: -88888
Start_UTC, Lat, Lon, GPS_Altitude, O3
86399.5, 10.0, 350.0, 10000, 40
86400.5, 10.1, 350.5, -9999, -88888
86401.5, 10.2, 351.0, 30000, -77777
"""

FLIGHT = """\
time,lon,lat,altitude_ft,speed (kt),callsign
2024-02-13 09:05:00,11.25,48.5,1500,210.5,TEST1
2024-02-13 13:10:30,-3.5,49.125,35000,455.25,TEST1
2024-02-14 00:15:00,-12.75,50.0,12250,300.0,TEST1
"""

PLAN = """\
<?xml version="1.0" encoding="utf-8"?>
<FlightTrack version="9.0">
  <Name>Synthetic</Name>
  <ListOfWaypoints>
    <Waypoint location="Zürich" lat="47.5" lon="8.5" flightlevel="0">
      <Comments>Fuel &amp; go</Comments>
    </Waypoint>
    <Waypoint location="" lat="55" lon="-10" flightlevel="350.0"/>
  </ListOfWaypoints>
</FlightTrack>
"""

OEM_XML = """\
<?xml version="1.0"?>
<n:oem xmlns:n="urn:ccsds:schema:ndmxml" id="CCSDS_OEM_VERS" version="2.0"><body><segment>
<metadata><OBJECT_NAME>Probe</OBJECT_NAME><CENTER_NAME>Earth</CENTER_NAME>
<REF_FRAME>GCRF</REF_FRAME><TIME_SYSTEM>UTC</TIME_SYSTEM></metadata>
<data><stateVector><EPOCH>2020-002T06:00:00Z</EPOCH><X units="km">7000</X><Y>1</Y><Z>2</Z>
<X_DOT>0</X_DOT><Y_DOT units="m/s">7500</Y_DOT><Z_DOT units="km/s">0.5</Z_DOT></stateVector>
</data></segment></body></n:oem>
"""

HORIZONS_HEADER = """\
*******************************************************************************
Target body name: Probe (spacecraft) (-1)         {source: synthetic}
Center body name: Earth (399)                     {source: synthetic}
Center-site name: BODY CENTER
*******************************************************************************
Output units    : KM-S
Reference frame : Ecliptic of J2000.0
*******************************************************************************
"""

HORIZONS = f"""{HORIZONS_HEADER}\
JDTDB
   X     Y     Z
   VX    VY    VZ
   LT    RG    RR
*******************************************************************************
$$SOE
2458850.750000000 = A.D. 2020-Jan-02 06:00:00.0000 TDB
 X =-7.000000E+03 Y = 1.000000E+00 Z = 2.000000E+00
 VX= 0.000000E+00 VY=-7.500000E+00 VZ= 5.000000E-01
 LT= 2.300000E-02 RG= 7.000000E+03 RR= 1.000000E-03
2458850.750694444 = A.D. 2020-Jan-02 06:01:00.0000 TDB
 X =-6.985000E+03 Y =-4.490000E+02 Z = 3.200000E+01
 VX= 4.800000E-01 VY=-7.480000E+00 VZ= 5.000000E-01
 LT= 2.300000E-02 RG= 7.000000E+03 RR= 1.000000E-03
$$EOE
"""

HORIZONS_CSV = f"""{HORIZONS_HEADER}\
   JDTDB,   Calendar Date (TDB),  delta-T,   X,   Y,   Z,
*******************************************************************************
$$SOE
2458850.750000000, A.D. 2020-Jan-02 06:00:00.0000, 69.18, -7.0E+03, 1.0E+00, 2.0E+00,
2458850.750694444, A.D. 2020-Jan-02 06:01:00.0000, 69.18, -6.985E+03, -4.49E+02, 3.2E+01,
$$EOE
"""


def with_checksum(line):
    return line + str(sum(int(c) if c.isdigit() else c == "-" for c in line) % 10)


TLE = "\n".join(
    [
        "PROBE",
        with_checksum("1 99999U 20001A   20002.25000000  .00000000  00000+0 -12000-3 0  999"),
        with_checksum("2 99999  51.6000 140.0000 0010000 150.0000 330.0000 15.50000000    1"),
        "",
    ]
)

ELEMENTS = {
    "OBJECT_NAME": "PROBE",
    "EPOCH": "2020-01-02T06:00:00",
    "MEAN_MOTION": 15.5,
    "ECCENTRICITY": 0.001,
    "INCLINATION": 51.6,
    "RA_OF_ASC_NODE": 140,
    "ARG_OF_PERICENTER": 150,
    "MEAN_ANOMALY": 330,
    "BSTAR": -0.00012,
}
OMM = "CCSDS_OMM_VERS = 2.0\n" + "".join(f"{k} = {v}\n" for k, v in ELEMENTS.items())
OMM = OMM.replace("51.6", "51.6 [deg]")
OMM_XML = "<ndm><omm><body><segment>\n{}</segment></body></omm></ndm>".format(
    "".join(f"<{key}>{value}</{key}>\n" for key, value in ELEMENTS.items())
)
OMM_JSON = json.dumps([ELEMENTS], indent=1)
OMM_CSV = f"{','.join(ELEMENTS)}\n{','.join(map(str, ELEMENTS.values()))}\n"

SAVED = """\
track,point,track_name,time,lon [degrees_east],lat [degrees_north],q [g/kg],note [text]
0,0,'=A,2020-01-02T06:00:00Z,1.5,40.0,-999.0,"a, b"
0,1,'=A,2020-01-02T07:00:00Z,2.5,41.0,,
1,,empty,,,,,
"""

SAMPLES = {
    "lagranto.txt": LAGRANTO,
    "hysplit.txt": HYSPLIT,
    "flight.ict": ICARTT,
    "flight.csv": FLIGHT,
    "saved.csv": SAVED,
    "plan.xml": PLAN,
    "orbit.oem": OEM,
    "oem.xml": OEM_XML,
    "horizons.txt": HORIZONS,
    "horizons_csv.txt": HORIZONS_CSV,
    "probe.tle": TLE,
    "probe.omm": OMM,
    "omm.xml": OMM_XML,
    "omm.json": OMM_JSON,
    "omm.csv": OMM_CSV,
}
