"""What a user would write without cisa-text, each with its best settings unless it stands for the defaults."""

import sys
from tempfile import TemporaryDirectory

import pandas as pd
import torch
import transformers
from torch.nn import functional as F

ON_GPU = torch.accelerator.is_available()
DEVICE = torch.accelerator.current_accelerator() if ON_GPU else "cpu"
PREDICTION_TOKENS = 16_000 if ON_GPU else 1000  # in a batch, on average: about the best on a CPU, at any length

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def irm_loss(model, inputs):
    """As WILDS computes it: each domain's squared gradient at a dummy scale."""
    labels, domains = inputs.pop("labels"), inputs.pop("domains")
    scale = torch.ones((), device=labels.device, requires_grad=True)
    losses = F.cross_entropy(model(**inputs).logits * scale, labels, reduction="none")
    risks = [losses[domains == domain].mean() for domain in domains.unique()]
    return losses.mean() + sum(torch.autograd.grad(risk, scale, create_graph=True)[0] ** 2 for risk in risks)


def consistency_loss(model, inputs):
    """Without dropout, like ours. The second pass stands for the edits, which are as long as the texts."""
    first, second = (model.eval()(**inputs) for _ in range(2))
    return first.loss + F.mse_loss(first.logits, second.logits)


RECIPES = {"default": None, "grouped": None, "wilds": irm_loss, "two passes": consistency_loss}  # with their own losses


def encode(tokenizer, rows: pd.DataFrame) -> list[dict]:
    encoded = tokenizer(rows.text.tolist(), rows.text_pair.tolist() if "text_pair" in rows else None, truncation=True)
    return [dict(zip(encoded, values, strict=True)) for values in zip(*encoded.values(), strict=True)]


def train(
    rows: pd.DataFrame, recipe: str, model: str, batch_size: int, max_length: int, precision: str, steps: int
) -> float:
    """Texts a second. Random batches are all alike, so `steps` of them will do. Grouped ones need the whole epoch."""
    loss, bf16 = RECIPES[recipe], precision == "bf16" and recipe != "default"
    padding = "max_length" if recipe == "wilds" else "longest"
    tokenizer = transformers.AutoTokenizer.from_pretrained(model, model_max_length=max_length)
    codes = {"labels": rows.label.factorize()[0]} | (
        {"domains": rows.domain.factorize()[0]} if loss is irm_loss else {}
    )
    examples = [
        one | own for one, own in zip(encode(tokenizer, rows), pd.DataFrame(codes).to_dict("records"), strict=True)
    ]
    whole_epoch = recipe == "grouped" or steps * batch_size >= len(rows)
    if recipe == "grouped":
        # group_by_length sorts 50 batches at a time on a real file, but far fewer on a sample, which would pad more.
        examples.sort(key=lambda one: -len(one["input_ids"]))

    class Trainer(transformers.Trainer):
        def compute_loss(self, model, inputs, **more):
            return loss(model, inputs) if loss else super().compute_loss(model, inputs, **more)

    with TemporaryDirectory() as folder:
        trainer = Trainer(
            transformers.AutoModelForSequenceClassification.from_pretrained(
                model,
                num_labels=rows.label.nunique(),
                # With dropout, torch's fused attention is no faster on a CPU, and in bf16 it is slower.
                attn_implementation="eager" if recipe in ("grouped", "wilds") and not ON_GPU else None,
            ),
            transformers.TrainingArguments(
                folder,
                num_train_epochs=1,
                max_steps=-1 if whole_epoch else steps,
                per_device_train_batch_size=batch_size,
                bf16=bf16,
                use_cpu=not ON_GPU,
                train_sampling_strategy="sequential" if recipe == "grouped" else "random",
                remove_unused_columns=False,
                save_strategy="no",
                disable_tqdm=True,
            ),
            transformers.DataCollatorWithPadding(tokenizer, padding, pad_to_multiple_of=16 if bf16 else None),
            examples,
        )
        trainer.remove_callback(transformers.PrinterCallback)
        return (len(rows) if whole_epoch else steps * batch_size) / trainer.train().metrics["train_runtime"]


def load(folder: str):
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder).to(DEVICE)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


@torch.inference_mode()
def predict(model, tokenizer, rows: pd.DataFrame) -> torch.Tensor:
    """The stock model, in fp32, on batches sorted by length."""
    encoded = encode(tokenizer, rows)
    lengths = torch.tensor([len(one["input_ids"]) for one in encoded])
    order, size = lengths.argsort(), max(1, PREDICTION_TOKENS * len(lengths) // int(lengths.sum()))
    batches = (tokenizer.pad([encoded[row] for row in part], return_tensors="pt") for part in order.split(size))
    return torch.cat([model(**batch.to(DEVICE)).logits for batch in batches]).softmax(1).cpu()[order.argsort()]


if __name__ == "__main__":  # the peer of `cisa-text predict`
    folder, source, destination = sys.argv[1:]
    table = pd.read_csv(source, dtype=str, na_filter=False)
    table.join(pd.DataFrame(predict(*load(folder), table).numpy())).to_csv(destination, index=False)
