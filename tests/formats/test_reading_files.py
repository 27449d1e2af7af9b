import math
from datetime import date, datetime, time

import pytest
from formats.contents import arrivals, workbook

import backtrail as bt

PLAIN = {"a": "1.5", "b": None, "c": "3"}
DATED = {"a": "2020-03-04", "b": None}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,1.5\nb,\nc,3\n", PLAIN),
        ("b\na 1.5\nc 3\n", PLAIN),
        ("node time\na 1,5\nb\nc 3\n", PLAIN),
        ("b,NA\na,1.5\nc,3\n", PLAIN),
        ("Time (h);Sensor ID\n1,5;a\n-;b\n3;c\n", PLAIN),
        ("Knoten,Zeit\nb,\na,1.5\nc,3\n", PLAIN),
        ("node,time,reached\na,1.5,yes\nb,,no\nc,3,\n", PLAIN),
        ("rank,node,time,gain\n1,a,,0.5\n2,b,,0.25\n", {"a": None, "b": None}),
        ("Situation report\nFarm,Cows,Culled on\na,120,4th of March 2020\nb,80,\n", DATED),
        ("Country,Date of first case\na,4-Mar-20\nb,\n", DATED),
        ("node,time\na,2020年3月4日\nb,\n", DATED),
        ("node,infected\na,2020.03.04\nb,\n", DATED),
        ("node,date\na,43894\nb,\n", DATED),
        (workbook(cases=[["Village", "Onset"], ["a", date(2020, 3, 4)], ["b"]]), DATED),
        (
            workbook(log=[["host", "time"], ["a", datetime(1961, 3, 4, 5, 6, 7)]]),
            {"a": "1961-03-04 05:06:07"},
        ),
        ("node,time\na,3/3/2020\nb,4/4/2020\n", {"a": "2020-03-03", "b": "2020-04-04"}),
        ("node,time\na,1/22/20\n", {"a": "2020-01-22"}),
        ("node,date,time\na,2020-03-04,5:06 pm\nb,,\n", {"a": "2020-03-04 17:06:00", "b": None}),
        (
            "a 2020-03-04 17:06\nb 2020-03-05 01:00\n",
            {"a": "2020-03-04 17:06:00", "b": "2020-03-05 01:00:00"},
        ),
        (
            workbook(log=[["host", "date", "time"], ["a", date(2020, 3, 4), time(5, 6)]]),
            {"a": "2020-03-04 05:06:00"},
        ),
        ("#flu 3\n#cold 4\n", {"#flu": "3", "#cold": "4"}),
    ],
)
def test_ways_of_listing_readings(file, text, expected):
    assert arrivals(bt.read_readings(file(text))) == expected


@pytest.mark.parametrize(
    "text",
    [
        "2020-03-04T12:30:00Z",
        "2020-03-04 13:30:00+01:00",
        "2020-03-04 12:30:00 UTC",
        "Wed Mar 04 12:30:00 +0000 2020",
        "Wed, 4 Mar 2020 07:30:00 -0500",
        "04/Mar/2020:21:30:00 +0900",
        "March 4, 2020 at 6:00 p.m. GMT+5:30",
    ],
)
def test_time_zones(file, text):
    assert arrivals(bt.read_readings(file(f"node;time\na;{text}\n"))) == {"a": "2020-03-04 12:30:00+00:00"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,time\n", "no readings"),
        ("node,time\na,\nb,03/04/2020\n", "line 3.*--date-order.*dmy for 03 April 2020 or mdy for 04 March"),
        ("node,time\na,03.04.2020\n", "--date-order"),
        ("node,time\na,13/04/2020\nb,04/13/2020\n", "line 3.*day first"),
        ("node,time\na,2020-02-30\n", "line 2.*not a time"),
        ("node,time\na,2020-03\n", "not a time"),
        ("node,time\na,2020-03-04 12:30 EST\n", "offset"),
        ("node,time\na,1\nb,2\nc,unknown\n", "line 4.*'unknown'"),
        ("node,time\na,1\nb,soon\n", "line 3.*'soon'"),
        ("node,time\na,1.5\nb,\nc,soon\nd,?\n", "line 4.*'soon'"),
        ("node,time\na,2020-03-04\nb,2020-03-05\nc,7\n", "line 4"),
        ("node,time\na,2020-03-04T10:00Z\nb,2020-03-04T11:00\n", "line 3.*no time zone"),
        ("node,time\na,1\n\na,2\n", "line 4.*twice.*line 2"),
        ("node,time,via\na,1,b\na,1,c\n", "line 3.*another via"),
        ("node,time\n,1\n", "line 2: the node is empty"),
        ("node,onset date,report date\na,2020-03-04,2020-03-06\n", "--time-column"),
        ("node,new cases\na,12\nb,40\n", "--time-column"),
        ("node,status\na,1\nb,0\n", "--time-column"),
        ("node,reached\na,yes\nb,maybe\n", "line 3.*yes or no"),
        ("node,reached\na,yes\nb,\n", "line 3.*yes or no"),
        ("node,time,reached\na,1,no\n", "line 2.*not reached"),
        ("node,earliest,latest\na,5,4\n", "line 2.*Swap"),
        ("outbreak,node,time\n1,a,1\n2,a,2\n", "2 outbreaks.*--outbreak"),
        ("node,time,as_of\na,1,5\nb,,6\n", "line 3: as_of differs"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(file, text, message):
    with pytest.raises(bt.InputError, match=message):
        bt.read_readings(file(text))


def test_a_doubt_about_the_header_names_the_option_for_readings(file):
    assert "--no-readings-header" in " ".join(bt.read_readings(file("Knoten,Zeit\na,1\nb,2\n")).notes)


def test_date_order_settles_the_readings_and_as_of(file):
    path = file("node,time\na,03/04/2020\n")
    assert arrivals(bt.read_readings(path, date_order="mdy")) == {"a": "2020-03-04"}
    assert repr(bt.read_readings(path, date_order="dmy", as_of="05/06/2020")).endswith("by 2020-06-05>")
    with pytest.raises(bt.InputError, match=r"as_of.*--date-order"):
        bt.read_readings(file("node,time\na,2020-03-04\n"), as_of="05/06/2020")


def test_ranges_and_snapshots(file):
    ranges = bt.read_readings(file("latest,node,earliest\n4,a,2\n3,b,\n,c,1\n,d,\n"), as_of="9")
    assert ranges.earliest.tolist() == [2, -math.inf, 1, 9]
    assert ranges.latest.tolist() == [4, 3, math.inf, math.inf]
    for text in ("node,reached\na,Yes\nb,no\n", "Node,Infected\na,1\nb,0\n", "a,TRUE\nb,FALSE\n"):
        assert bt.read_readings(file(text), as_of=5).latest.tolist() == [5, math.inf]


def test_weeks_last_seven_days(file):
    for text, options in [("2020-W10", {}), ("2020-03-02", {"resolution": "week"})]:
        readings = bt.read_readings(file(f"node,week\na,{text}\n"), **options)
        assert (arrivals(readings), readings.latest[0] - readings.earliest[0]) == ({"a": "2020-03-02"}, 7)


def test_via(file):
    assert bt.read_readings(file("node,time,infected by\na,1,\nb,2,NA\n")).via == {"b": "NA"}
    assert bt.read_readings(file("node,time,via\na,1,NA\nb,2,a\n")).via == {"b": "a"}
    assert bt.read_readings(file("a,1,\nb,2,a\n")).via == {"b": "a"}


def test_named_columns(file):
    path = file("Wave,Where,Sampled,Reported,By\nx,a,1,2,b\n")
    named = {"node_column": "where", "time_column": 4, "via_column": "By", "outbreak_column": "Wave"}
    readings = bt.read_outbreaks(path, **named)["x"]
    assert (arrivals(readings), readings.via) == ({"a": "2"}, {"a": "b"})
    with pytest.raises(bt.InputError, match=r"no single column 'when'. Its columns are 'Wave'"):
        bt.read_readings(path, time_column="when")


def test_many_outbreaks(file):
    path = file("outbreak,node,time,as_of\n2,a,1,5\n1,a,3,\n2,b,,5\n")

    def ends(**options):
        return {name: readings.as_of for name, readings in bt.read_outbreaks(path, **options).items()}

    assert ends() == {"2": 5, "1": 3}
    assert ends(as_of=7) == {"2": 7, "1": 7}
    assert ends(as_of={1: 8, "2": 9}) == {"2": 9, "1": 8}
    assert arrivals(bt.read_readings(path, outbreak=2)) == {"a": "1", "b": None}
    with pytest.raises(bt.InputError, match="no time for the outbreak '2'"):
        ends(as_of={1: 8})
    with pytest.raises(bt.InputError, match=r"no outbreak '3'. It has 2, 1"):
        bt.read_readings(path, outbreak=3)
