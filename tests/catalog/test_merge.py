"""`catalog push --base`, after a colleague's push."""

import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from forage_gen import ForageError, Minor, load_catalog
from forage_gen.catalog.merge import merge
from forage_gen.catalog.overlay_reader import overlay_document
from support.project import forage_gen

OLD = """\
capabilities:
  sm150: {architecture: Future}
gpus:
  Z1:
    capability: sm90
    source: a
  Z2: {capability: sm89, source: a}
torch:
  2.10:
    cuda_tested: {add: [13.1]}
"""
Z2 = "  Z2: {capability: sm89, source: a}\n"


@pytest.fixture
def diverge(project, monkeypatch):
    """Push OLD, then a colleague's replacement in it, and make one of our own."""
    monkeypatch.setenv("FORAGE_CATALOG_STORE", "store.db")

    def make(ours, theirs):
        project.write("catalog.yaml", OLD)
        forage_gen("catalog push")
        text = (project / "catalog.yaml").read_text()
        assert ours[0] in text and theirs[0] in text
        project.write("theirs.yaml", text.replace(*theirs))
        forage_gen("catalog push --catalog theirs.yaml")
        project.write("catalog.yaml", text.replace(*ours))

    return make


def merged(project, options=""):
    """The push's JSON, and the text that the file and the store then both have."""
    answer = json.loads(forage_gen(f"catalog push --base 2 --json {options}").stdout)
    forage_gen("catalog pull --catalog pulled.yaml")
    text = (project / "catalog.yaml").read_text()
    assert text == (project / "pulled.yaml").read_text()
    return answer, text


def test_both_rows_stay_with_their_comments(project, diverge):
    ours, theirs = "  Z3: {capability: sm80} # ours\n", "  # Theirs.\n  Z4: {capability: sm86}\n"
    diverge((Z2, Z2 + ours), (Z2, Z2 + theirs))
    answer, text = merged(project)
    assert text == "format: 1\nstore_version: 3\n" + OLD.replace(Z2, Z2 + theirs + ours)
    assert [[row["key"] for row in answer[part]] for part in ("changes", "merged")] == [
        ["Z3"],
        ["Z4"],
    ]


def test_fields_and_sources_of_one_row(project, diverge):
    diverge((Z2, Z2.replace("sm89, source: a", "sm80, source: b")), ("a}", "[a, c]}"))
    merged(project)
    gpu = load_catalog("catalog.yaml").gpus[-1]
    assert (str(gpu.capability), gpu.source) == ("sm80", ("c", "b"))


def test_edits_of_one_list_add_up(project, diverge):
    diverge(("[13.1]", "[13.1, 13.2]"), ("[13.1]}", "[12.9], remove: 12.6}"))
    merged(project)
    tested = {*load_catalog().torch[Minor(2, 10)].cuda_tested, Minor(12, 9), Minor(13, 2)}
    found = load_catalog("catalog.yaml").torch[Minor(2, 10)].cuda_tested
    assert set(found) == tested - {Minor(12, 6)}


@pytest.mark.parametrize("order", [1, -1])
def test_a_removal_by_either_side_holds(project, diverge, order):
    diverge(*[(Z2, ""), (Z2, Z2 + "  Z3: {capability: sm80}\n")][::order])
    assert list(yaml.safe_load(merged(project)[1])["gpus"]) == ["Z1", "Z3"]


@pytest.mark.parametrize(
    ("ours", "theirs", "name"),
    [
        (("sm89", "sm80"), (", source: a", ""), "Z2"),
        (("sm90\n    source: a", "sm80\n    source:\n    - a"), ("    source: a\n", ""), "Z1"),
    ],
)
def test_a_field_that_is_removed_from_lines_that_both_changed(project, diverge, ours, theirs, name):
    diverge(ours, theirs)
    assert yaml.safe_load(merged(project)[1])["gpus"][name] == {"capability": "sm80"}


def test_the_same_change_in_another_spelling_is_no_conflict(project, diverge):
    diverge(("sm89", "'8.0'"), ("sm89", "sm80"))
    answer, _ = merged(project)
    assert (answer["changes"], answer["problems"]) == ([], [])


def test_a_comment_that_finds_no_place_is_told(project, diverge):
    diverge(("sm89", "sm80"), ("a}", "b} # asked NVIDIA"))
    (problem,) = merged(project)[0]["problems"]
    assert (problem["severity"], problem["detected"]) == (
        "warning",
        "the comment `# asked NVIDIA`",
    )


@pytest.mark.parametrize(
    ("ours", "theirs", "said"),
    [
        (
            ("sm90", "sm80"),
            ("sm90", "sm86"),
            ":7:5: error: `gpus.Z1.capability` is `sm80` here and `sm86` in version 2",
        ),
        (("sm89", "sm80"), (Z2, ""), ":9:3: error: `gpus.Z2` is changed here and removed in"),
        ((Z2, ""), ("sm89", "sm80"), ": error: `gpus.Z2` is removed here and changed in"),
        (
            ("1]}", "1, 12.9]}"),
            ("1]}", "1], remove: 12.9}"),
            ":12:5: error: `torch.2.10.cuda_tested`",
        ),
        (
            ("  sm150: {architecture: Future}\n", ""),
            ("sm89", "sm150"),
            ": error: `sm150` in `gpus.Z2`",
        ),
    ],
)
def test_a_conflict_changes_nothing(project, diverge, ours, theirs, said):
    diverge(ours, theirs)
    before = project.snapshot()
    error = forage_gen("catalog push --base 2", 1).stderr
    assert f"catalog.yaml{said}" in error
    assert "[store-conflict]" in error
    assert project.snapshot() == before


def test_force_settles_only_the_conflict(project, diverge):
    diverge(("sm89", "sm80"), (Z2, Z2.replace("sm89", "sm86") + "  Z3: {capability: sm75}\n"))
    answer, text = merged(project, "--force")
    gpus = {name: row["capability"] for name, row in yaml.safe_load(text)["gpus"].items()}
    assert gpus == {"Z1": "sm90", "Z2": "sm80", "Z3": "sm75"}
    assert [(p["rule"], p["severity"]) for p in answer["problems"]] == [
        ("store-conflict", "warning")
    ]


@pytest.mark.parametrize("header", ["", "store_version: 9\n"])
def test_an_overlay_that_was_not_pulled_from_this_store_only_adds(project, diverge, header):
    diverge(("", ""), ("sm89", "sm80"))
    project.write("catalog.yaml", header + "gpus:\n  Z9: {capability: sm80}\n")
    answer, text = merged(project)
    assert [change["key"] for change in answer["changes"]] == ["Z9"]
    assert yaml.safe_load(text)["gpus"].keys() == {"Z1", "Z2", "Z9"}


def test_going_back_to_an_old_version(project, diverge):
    diverge(("store_version: 1", "store_version: 2"), ("sm89", "sm80"))
    assert "sm80 -> sm89" in forage_gen("catalog push").stdout


GPUS = st.dictionaries(st.sampled_from(["Z1", "Z2", "Z3"]), st.sampled_from(["sm80", "sm90"]))


@pytest.mark.slow
@settings(max_examples=100)
@given(GPUS, GPUS, GPUS, st.sampled_from([None, False, True]), st.sampled_from(["\n", "\r\n"]))
def test_each_row_is_that_of_the_side_that_changed_it(old, ours, theirs, style, newline):
    def text(gpus):
        rows = {name: {"capability": sm} for name, sm in gpus.items()}
        return yaml.safe_dump({"format": 1, "gpus": rows or None}, default_flow_style=style)

    def run():
        doc = overlay_document("ours", text(ours).replace("\n", newline))
        return merge(doc, (1, text(old)), (2, text(theirs)), load_catalog(), force=False)[0]

    sides = {name: [side.get(name) for side in (old, ours, theirs)] for name in ours | theirs}
    if any(len(set(values)) == 3 for values in sides.values()):
        with pytest.raises(ForageError, match="both changed it"):
            run()
    else:
        wanted = {name: b if a == was else a for name, (was, a, b) in sides.items()}
        rows = yaml.safe_load(run()).get("gpus") or {}
        assert rows == {name: {"capability": sm} for name, sm in wanted.items() if sm}
