"""Facts about the labels of Kubernetes nodes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from forage_gen.catalog.decoding import structure
from forage_gen.catalog.loading import read_data
from forage_gen.catalog.schema import PROVENANCE


@dataclass(frozen=True, eq=False)
class NodeLabels:
    """data/node_labels.yaml describes the fields."""

    hostname: str
    os: str
    arch: str
    architectures: Mapping[str, str]
    cpu_prefix: str
    cpu_features: Mapping[str, list[str]]
    cpu_signs: list[str]
    gpu_devices: str
    product: str
    capability: list[str]
    driver: str
    driver_parts: list[list[str]]
    nvidia_present: str
    nvidia_resources: str
    amd_device: str
    amd_product: str
    amd_former_prefix: str
    amd_resources: str
    amd_devices: Mapping[str, list[str]]
    cloud_products: list[str]


@cache
def load_node_labels() -> NodeLabels:
    groups = read_data("node_labels").values()
    row = {key: value for group in groups for key, value in group.items() if key not in PROVENANCE}
    labels: NodeLabels = structure(row, NodeLabels)
    return labels
