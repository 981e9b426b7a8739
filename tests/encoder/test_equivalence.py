"""Both paths against the stock model, which reads each text alone. On a GPU, where there is one."""

import pytest
import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import load_file, save_file
from torch.nn import functional as F
from transformers import AutoModelForSequenceClassification

import tiny
from cisa_text.encoder import onednn
from cisa_text.encoder.loading import load_pretrained
from cisa_text.encoder.lora import add_adapters
from cisa_text.encoder.packed import PackedClassifier
from cisa_text.encoder.streams import blocks
from cisa_text.encoder.streams.flash import FlashStream
from cisa_text.encoder.tokens import tokenize
from cisa_text.encoder.vocabulary import narrow_vocabulary

ROWS = [
    (tiny.words(200), ""),  # cut at the length cap
    ("", ""),
    (tiny.words(5), tiny.words(7, seed=1)),
    (tiny.words(60), tiny.words(60, seed=2)),
    ("w1 [PAD] w2", ""),  # RoBERTa gives this token no position
    *((tiny.words(count, seed=count), "") for count in (1, 14, 15, 30, 31, 33, 40)),
]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LABELS = torch.arange(len(ROWS), device=DEVICE) % 2


def both_models(folder, family, **changes):
    tiny.save_model(folder, family, **changes)
    weights = load_file(folder / "model.safetensors")  # biases start at zero, which would hide a missing one
    weights |= {name: 0.1 * torch.randn_like(bias) for name, bias in weights.items() if name.endswith(".bias")}
    save_file(weights, folder / "model.safetensors")
    stock = AutoModelForSequenceClassification.from_pretrained(folder, attn_implementation="eager")
    return load_pretrained(str(folder), ["no", "yes"], None).to(DEVICE).eval(), stock.to(DEVICE).eval()


def stock_logits(stock, tokenizer):
    inputs = (tokenizer(text, pair or None, truncation=True, return_tensors="pt") for text, pair in ROWS)
    return torch.cat([stock(**one.to(DEVICE)).logits for one in inputs])


def gradients(model, logits):
    F.cross_entropy(logits, LABELS).backward()
    return {name: parameter.grad for name, parameter in model.named_parameters()}


def tokens(classifier):
    return tokenize(classifier.tokenizer, *zip(*ROWS, strict=True))


@pytest.mark.parametrize("family", tiny.PACKED | tiny.PADDED)
def test_logits_and_gradients_equal_the_stock_models(tmp_path, family):
    ours, stock = both_models(tmp_path, family)
    texts = tokens(ours)
    assert isinstance(ours, PackedClassifier) == (family in tiny.PACKED)
    assert max(map(len, texts)) == tiny.LENGTH_CAP

    outputs, expected = ours(texts), stock_logits(stock, ours.tokenizer)

    torch.testing.assert_close(outputs.logits, expected, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(ours.classify(ours.encode(texts)).logits, expected, atol=1e-5, rtol=1e-5)
    one_by_one = torch.cat([ours.encode([text]) for text in texts])
    torch.testing.assert_close(ours.classify(one_by_one).logits, expected, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(gradients(ours.model, outputs.logits), gradients(stock, expected), atol=2e-6, rtol=1e-4)


@pytest.mark.parametrize("family", tiny.PACKED | tiny.PADDED)
def test_phi_enters_the_last_linear_and_a_frozen_encoder_still_trains_it(tmp_path, family):
    ours, stock = both_models(tmp_path, family)
    last = getattr(stock.classifier, "out_proj", stock.classifier)
    seen = []
    last.register_forward_pre_hook(lambda _, args: seen.append(args[0]))
    stock_logits(stock, ours.tokenizer)
    ours.freeze_encoder()

    phi = ours(ours.encode(tokens(ours))).phi

    torch.testing.assert_close(phi, torch.cat(seen), atol=1e-5, rtol=1e-5)
    assert phi.requires_grad
    assert sum(parameter.dim() == 2 for parameter in ours.parameters() if parameter.requires_grad) == 2


@pytest.mark.parametrize("family", [*tiny.PACKED, "mpnet"])
def test_bf16_gradients_are_close_to_fp32(tmp_path, family):
    ours, stock = both_models(tmp_path, family)
    logits = ours(tokens(ours), bf16=True).logits
    found, exact = (
        torch.cat([gradient.flatten() for gradient in by_name.values()])
        for by_name in (gradients(ours.model, logits), gradients(stock, stock_logits(stock, ours.tokenizer)))
    )
    assert logits.dtype == torch.float32
    assert 1e-4 < (found - exact).norm() / exact.norm() < 0.1


@pytest.mark.parametrize("family", tiny.PACKED)
def test_a_narrowed_vocabulary_ends_a_step_with_the_stock_models_weights(tmp_path, family):
    ours, stock = both_models(tmp_path, family)
    widen = narrow_vocabulary(ours, tokens(ours))
    assert len(ours.model.get_input_embeddings().weight) < stock.config.vocab_size

    for model, logits in [(ours.model, ours(tokens(ours)).logits), (stock, stock_logits(stock, ours.tokenizer))]:
        gradients(model, logits)
        torch.optim.SGD(model.parameters(), lr=1).step()
    widen()

    torch.testing.assert_close(ours.model.state_dict(), stock.state_dict(), atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("convolve", [False, True])
@pytest.mark.parametrize("most_scores", [1, 2**30])
def test_the_choice_of_blocks_and_kernels_changes_nothing(tmp_path, monkeypatch, most_scores, convolve):
    monkeypatch.setattr(blocks, "MOST_SCORES_IN_CPU_BLOCK", most_scores)
    monkeypatch.setattr(onednn, "ONEDNN_IS_FASTER", convolve)
    monkeypatch.setattr(onednn, "FEWEST_ONEDNN_ROWS", 1)
    ours, stock = both_models(tmp_path, "bert")
    logits, expected = ours(tokens(ours)).logits, stock_logits(stock, ours.tokenizer)
    torch.testing.assert_close(logits, expected, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(ours.classify(ours.encode(tokens(ours))).logits, expected, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(gradients(ours.model, logits), gradients(stock, expected), atol=2e-6, rtol=1e-4)


@pytest.mark.parametrize("family", ["bert", "distilbert"])
def test_adapters_give_the_logits_and_gradients_that_they_give_the_stock_model(tmp_path, family):
    ours, stock = both_models(tmp_path, family)
    add_adapters(ours, rank=2)
    for parameter in ours.trained_parameters():
        parameter.detach().normal_(std=0.1)
    adapted = [name.removesuffix(".lora_A") for name, _ in ours.model.named_modules() if name.endswith(".lora_A")]
    inject_adapter_in_model(LoraConfig(r=2, lora_alpha=4, target_modules=adapted), stock)
    stock.load_state_dict(ours.model.state_dict())

    logits, expected = ours(tokens(ours)).logits, stock_logits(stock, ours.tokenizer)

    torch.testing.assert_close(logits, expected, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(ours(tokens(ours), bf16=True).logits, expected, atol=0.03, rtol=0)
    found, exact = (
        {name: gradient for name, gradient in by_name.items() if "lora" in name}
        for by_name in (gradients(ours.model, logits), gradients(stock, expected))
    )
    torch.testing.assert_close(found, exact, atol=2e-6, rtol=1e-4)


@pytest.mark.skipif(DEVICE != "cpu", reason="a GPU draws its masks inside the kernel")
def test_with_the_same_masks_dropout_gives_the_stock_models_logits_and_gradients(tmp_path, monkeypatch):
    """The masks here depend on the last index alone, which is a key or a feature in every layout."""

    def mask(like, drop):
        return (torch.arange(like.shape[-1], device=like.device) % 3 != 1).expand_as(like) / (1 - drop)

    for module in ("dropout", "streams.products"):
        monkeypatch.setattr(f"cisa_text.encoder.{module}.dropout_mask", mask)
    monkeypatch.setattr(F, "dropout", lambda input, p, *_, **__: input * mask(input, p))
    ours, stock = both_models(tmp_path, "bert")
    logits, expected = ours.train()(tokens(ours)).logits, stock_logits(stock.train(), ours.tokenizer)
    torch.testing.assert_close(logits, expected, atol=1e-5, rtol=1e-5)
    torch.testing.assert_close(gradients(ours.model, logits), gradients(stock, expected), atol=2e-6, rtol=1e-4)


@pytest.mark.parametrize("bf16", [False, True])
@pytest.mark.parametrize(("hidden", "attention"), [(0.3, 0.0), (0.0, 0.3)])
def test_dropout_has_the_stock_models_mean_and_spread(tmp_path, hidden, attention, bf16):
    ours, stock = both_models(tmp_path, "bert", hidden_dropout_prob=hidden, attention_probs_dropout_prob=attention)
    copies = [tiny.words(6)] * 3000
    torch.manual_seed(0)
    with torch.no_grad():
        found = ours.train()(tokenize(ours.tokenizer, copies), bf16).logits
        expected = stock.train()(**ours.tokenizer(copies, return_tensors="pt").to(DEVICE)).logits
    torch.testing.assert_close(found.std(0), expected.std(0), atol=0, rtol=0.08)
    assert ((found.mean(0) - expected.mean(0)).abs() < 0.1 * expected.std(0)).all()


def documented_flash_attention(query, key, value, bounds, _, longest, __, dropout, causal, debug, **named):
    """What the CUDA operator is documented to compute. Its window includes both ends."""
    assert query.dtype == torch.bfloat16 and bounds.dtype == torch.int32 and longest == bounds.diff().max()
    places = torch.arange(len(query))
    texts = torch.bucketize(places, bounds, right=True)
    reach = named.get("window_size_left") or len(query)
    visible = (texts[:, None] == texts) & ((places[:, None] - places).abs() <= reach)
    heads = (states.transpose(0, 1) for states in (query, key, value))
    rows = F.scaled_dot_product_attention(*heads, visible, dropout, causal)
    return rows.transpose(0, 1), *[torch.empty(0)] * 4


@pytest.mark.skipif(DEVICE != "cpu", reason="the real operator is tested above")
@pytest.mark.parametrize("family", tiny.PACKED)
def test_the_flash_operator_is_given_the_right_texts_and_windows(tmp_path, monkeypatch, family):
    ours, stock = both_models(tmp_path, family)
    monkeypatch.setattr(FlashStream, "supports", lambda *_: True)
    with torch.library._scoped_library("aten", "IMPL") as library, torch.no_grad():
        library.impl("_flash_attention_forward", documented_flash_attention, "CPU")
        logits = ours(tokens(ours), bf16=True).logits
    torch.testing.assert_close(logits, stock_logits(stock, ours.tokenizer), atol=0.02, rtol=0)
