from folkgraph import CheckReport, Finding, LoadReport


def test_a_report_is_brief_and_makes_a_table():
    rows = (("<b>ann</b>", "jazz", "x" * 4000),) * 20
    report = LoadReport(20, 20, 0, 0, 0, 0, False, 0.123456789, dry_run=True, first_added=rows)
    assert len(repr(report)) < 500 and "seconds=0.1235," in repr(report) and "refusal" not in repr(report)
    assert "&lt;b&gt;ann" in report._repr_html_()
    assert report.to_pandas().loc[0, "assignments_added"] == 20


def test_a_check_has_a_row_for_each_problem():
    keys, orphans = Finding("keys", "wrong keys", 3, ("a",)), Finding("orphans", "orphans", 2, ())
    report = CheckReport((keys, orphans), (orphans,))
    assert repr(report) == "CheckReport(ok=False, found={'keys': 3, 'orphans': 2})"
    assert report.to_pandas()[["name", "count", "remain"]].values.tolist() == [["keys", 3, 0], ["orphans", 2, 2]]
