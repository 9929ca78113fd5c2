"""Text in an inventory that only looks like a fact, a total or an agreement."""

import pytest

from hosts.inventories import detect, kinds, rules

NODE = "NodeName=g1 Arch=x86_64\n   Gres=gpu:h100:4\n   {}=moved Gres=gpu:a100:4 to NodeName=g2\n"


@pytest.mark.parametrize("key", ["Reason", "Comment", "Extra"])
def test_slurms_free_text_is_no_hardware(project, key):
    assert [kind[:2] for kind in kinds(detect(NODE.format(key)))] == [(["g1"], ["9.0"])]


def test_a_host_may_be_called_total(project):
    text = "host,gpu,driver,cpu\nsum,A10,570,Zen 4\nb,T4,570,Zen 4\nTotal,2x H100,,\n"
    assert [names for names, *_ in kinds(detect(text))] == [["sum"], ["b"]]


@pytest.mark.parametrize(
    ("row", "doubted"),
    [("H100,9.0,8", False), ("H100,8.0,8", True), ("none,9.0,", True), ("H100,9.0,0", True)],
)
def test_cells_that_disagree_get_a_warning(project, row, doubted):
    found = detect(f"host,gpu,compute_cap,GPUs,driver,cpu\na,{row},570,Zen 4\n")
    assert ("inventory-cell" in rules(found)) == doubted
