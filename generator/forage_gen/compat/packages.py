"""What the catalog knows of a package's releases, and which of them a pin has."""

from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from forage_gen.base.versions import Minor
from forage_gen.compat.facts import Catalog, Pin
from forage_gen.compat.further_facts import PackageRelease, PythonPackage
from forage_gen.compat.targets import neighbours


def releases_of(name: str, catalog: Catalog) -> dict[str, PackageRelease]:
    """Each known version's row, newest first."""
    rows = (row for row in catalog.package_releases.values() if row.package == name)
    found = {version: row for row in rows for version in row.versions}
    return dict(sorted(found.items(), key=lambda item: Version(item[0]), reverse=True))


def release_of(name: str, version: str, catalog: Catalog) -> PackageRelease | None:
    """The row that holds for a version. None does for one before or after all that are known."""
    try:
        wanted = Version(version)
    except InvalidVersion:
        return None
    known = {Version(text): row for text, row in releases_of(name, catalog).items()}
    if all(wanted.release > other.release for other in known):
        return None
    # A release may have been published only with a `.post`, which then stands for it.
    first = min((other for other in known if other.release == wanted.release), default=wanted)
    return next((row for other, row in known.items() if other <= max(wanted, first)), None)


def version_in(pin: Pin, row: PythonPackage, catalog: Catalog) -> str | None:
    """That of the nixpkgs with the pin's torch, or else with the nearest earlier one."""
    if row.name in catalog.companions:
        return next(reversed(getattr(catalog.torch.get(pin.torch_minor), row.name, ())), None)
    return neighbours(pin.torch_minor, dict(row.in_nixpkgs))[0]


def accepts(release: PackageRelease, other: str, version: str) -> bool:
    return Version(version) in SpecifierSet(dict(release.requires).get(other, ""))


def accepts_torch(release: PackageRelease, torch: Minor, catalog: Catalog) -> bool:
    patches = catalog.torch[torch].patches if torch in catalog.torch else ()
    return any(accepts(release, "torch", patch) for patch in patches or [f"{torch}.0"])
