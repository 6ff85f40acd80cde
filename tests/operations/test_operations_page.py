import re

from prometheus_client.metrics import MetricWrapperBase

from bot import limits, metrics
from tests.support.shared import ROOT

PAGE = (ROOT / "docs" / "operations.md").read_text(encoding="utf-8")


def test_every_limit_is_stated_with_its_present_value():
    values = {name: value for name, value in vars(limits).items() if name.isupper() and "_" in name}
    expected = {
        name: limits.in_words(value) if name.endswith("_BYTES") else f"{value:,}"
        for name, value in values.items()
    }
    assert dict(re.findall(r"^\| `([A-Z_]+)` \| (.+?) \|", PAGE, re.MULTILINE)) == expected


def test_every_metric_is_explained():
    ours = [each for each in vars(metrics).values() if isinstance(each, MetricWrapperBase)]
    listed = re.findall(r"^\| `(logscan_\w+?)(?:_total)?[{`]", PAGE, re.MULTILINE)
    assert sorted(listed) == sorted(each.describe()[0].name for each in ours)
