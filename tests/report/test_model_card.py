from markdown_it import MarkdownIt

from cisa_text.report.model_card import model_card
from cisa_text.settings import Settings


def test_names_stay_text_and_local_paths_stay_private():
    scores = {"n": 1, "accuracy": 1.0, "balanced_accuracy": 1.0, "macro_f1": 1.0, "auroc": None}
    settings = Settings(model="/home/someone/encoder", data="/home/someone/data.csv")
    card = model_card(settings, ["<img src=x>", "*b*"], {"test": {"a|[b](c)": scores}})
    page = MarkdownIt().enable("table").render(card)
    assert "&lt;img src=x&gt;, *b*" in page
    assert "<td>a|[b](c)</td>" in page
    assert "someone" not in card
