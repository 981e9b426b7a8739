"""Attention for training on a CPU, where torch's fused kernel has no dropout and a slow backward pass."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from cisa_text.encoder.dropout import dropout_mask

type Shape = tuple[int, int, int, int]  # a block's texts, heads, width and size


class ProductAttention(torch.autograd.Function):
    """dropout(softmax(q kᵀ / √size + bias)) v for each block, written straight into its slots.

    Of the scores' several stages, only the softmax is kept for the backward pass.
    """

    @staticmethod
    def forward(ctx: Any, qkv: Tensor, shapes: Sequence[Shape], biases: Sequence[Tensor], dropout: float) -> Tensor:
        """`qkv` is (3, slots, size). A bias is added to the last keys, as many as it has."""
        outputs, kept, ctx.masks = torch.empty_like(qkv[0]), [], []
        outputs[-1] = 0
        for (q, k, v, output), shape, bias in zip(_blocks(shapes, *qkv, outputs), shapes, biases, strict=True):
            weights = torch.bmm(q * shape[-1] ** -0.5, k.mT)
            weights.unflatten(0, shape[:2])[..., -bias.shape[-1] :].add_(bias)
            torch.softmax(weights, -1, out=weights)
            mask = dropout_mask(weights, dropout) if dropout else None
            torch.bmm(weights if mask is None else weights * mask, v, out=output)
            kept.append(weights)
            ctx.masks.append(mask)
        ctx.shapes = shapes
        ctx.save_for_backward(qkv, *kept)
        return outputs

    @staticmethod
    def backward(ctx: Any, d_outputs: Tensor) -> tuple[Tensor, None, None, None]:
        qkv, *kept = ctx.saved_tensors
        d_qkv = torch.empty_like(qkv)
        blocks = _blocks(ctx.shapes, *qkv, *d_qkv, d_outputs)
        for (q, k, v, d_q, d_k, d_v, d_output), weights, mask in zip(blocks, kept, ctx.masks, strict=True):
            torch.bmm((weights if mask is None else weights * mask).mT, d_output, out=d_v)
            d_weights = torch.bmm(d_output * q.shape[-1] ** -0.5, v.mT)
            if mask is not None:
                d_weights *= mask
            d_scores = torch.ops.aten._softmax_backward_data(d_weights, weights, -1, weights.dtype)
            torch.bmm(d_scores, k, out=d_q)
            torch.bmm(d_scores.mT, q, out=d_k)
        d_qkv[:, -1] = 0
        return d_qkv, None, None, None


def _blocks(shapes: Sequence[Shape], *slots: Tensor) -> Iterator[list[Tensor]]:
    """Each block's part of each of `slots`, as (texts × heads, width, size)."""
    end = 0
    for texts, heads, width, size in shapes:
        start, end = end, end + texts * heads * width
        yield [rows[start:end].view(-1, width, size) for rows in slots]
