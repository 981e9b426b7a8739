import json
import re
from base64 import b64decode
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import cisa_text
import tiny

AWKWARD = {"books": "<b>books</b>", "garden": "_$x^$ & 园", "toys": "{{ toys }}"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(Path(path, "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def folders(tmp_path_factory, quick):
    root, rows = tmp_path_factory.mktemp("reports"), tiny.with_mood(tiny.reviews())
    rows = rows.assign(domain=rows.domain.map(AWKWARD), text=rows.text + " <script>alert(1)</script>")
    shared = {"attribute_column": "mood", "quiet": True}
    settings = quick | shared | {"test_domains": [AWKWARD["toys"]]}
    cisa_text.train(rows, **settings, method="marginal", output=root / "run")
    cisa_text.audit(root / "run", rows, **shared, output=root / "audit")
    settings |= {"test_domains": [], "epochs": 1}
    cisa_text.compare(rows, **settings, methods="reweight", seeds=1, output=root / "comparison")
    return root


@pytest.mark.parametrize(("kind", "charts"), [("run", 4), ("audit", 4), ("comparison", 3)])
def test_a_report_is_one_offline_file_in_which_users_text_stays_text(folders, kind, charts):
    page = Page(folders / kind)
    assert not page.tags & {"b", "script", "link"}
    assert len(page.links) == charts and all(link.startswith("data:image/svg+xml") for link in page.links)
    drawn = "".join(
        text for link in page.links for text in ElementTree.fromstring(b64decode(link.split(",")[1])).itertext()
    )
    assert all(name in page.text and name in drawn for name in AWKWARD.values())


def test_a_runs_report_leads_with_its_test_score(folders):
    metrics = json.loads((folders / "run/metrics.json").read_text())
    first = re.search(r"Balanced accuracy is ([\d.]+) ± [\d.]+ on the held-out domain", Page(folders / "run").text)
    assert first[1] == f"{metrics['test'][AWKWARD['toys']]['balanced_accuracy']:.3f}"


def test_the_curves_average_every_step(quick):
    train = cisa_text.train(tiny.reviews(), **quick | {"epochs": 12}, freeze_encoder=True, quiet=True).metrics["train"]
    assert [point["step"] for point in train["curves"]] == list(range(2, 61, 2))
    assert sum(point["risk"] for point in train["curves"][:5]) / 5 == pytest.approx(
        sum(epoch["train"]["risk"] for epoch in train["history"][:2]) / 2
    )
