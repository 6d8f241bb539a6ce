"""The package's metadata and its notice cover all that it ships."""

import re
import tomllib
from fnmatch import fnmatch

from samples import ROOT

NOTICE = (ROOT / "NOTICE").read_text(encoding="utf-8")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SHIPPED = [path.name for path in (ROOT / "sklearn_sts" / "_data").iterdir()]


def test_notice_names_every_shipped_file():
    patterns = re.findall("`(.+?)`", NOTICE) + re.findall(r"LICENSE-[\w.-]*\w", NOTICE)
    assert [name for name in SHIPPED if not any(fnmatch(name, each) for each in patterns)] == []


def test_metadata_names_every_shipped_licence_and_the_notice():
    declared = {name.removeprefix("LicenseRef-") for name in PROJECT["license"].split(" AND ")}
    texts = {name.removeprefix("LICENSE-") for name in SHIPPED if name.startswith("LICENSE")}
    assert texts | {"MIT"} <= declared
    assert "NOTICE" in PROJECT["license-files"]
