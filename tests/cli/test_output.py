from folkgraph.cli.output import figures, print_json, print_table
from scripts.make_cli_reference import PAGE, reference


def test_a_table_keeps_names_as_text(capsys):
    print_table(["tag", "score"], [("[b]:smile:", 0.5), ("\x1b[2J\n\u202e", 1e-7), ("日本語", None)])
    assert capsys.readouterr().out.splitlines() == [
        "tag                  score",
        "---------------  ---------",
        "[b]:smile:        0.500000",
        "\\x1b[2J\\n\\u202e  1.000e-07",
        "日本語",
    ]


def test_scores_keep_their_points_in_line(capsys):
    print_table(["score", "tag"], zip(figures([0.123455, 0.12341, 0.00009, -0.5], 2e-6), "abcd", strict=True))
    assert capsys.readouterr().out.splitlines()[2:] == [" 0.1235   a", " 0.12341  b", " 0.00009  c", "-0.50000  d"]


def test_a_long_name_is_not_cut(capsys):
    print_table(["resource"], [("x" * 4000,)])
    assert capsys.readouterr().out.splitlines()[-1] == "x" * 4000


def test_json_holds_no_raw_control(capsys):
    print_json(["\x9b\u202e"])
    assert capsys.readouterr().out == '["\\u009b\\u202e"]\n'


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "run python scripts/make_cli_reference.py"
