import torch

from cisa_text.encoder.onednn import OneDnnLinear


def test_the_convolution_equals_a_linear_layer(monkeypatch):
    monkeypatch.setattr("cisa_text.encoder.onednn.ONEDNN_IS_FASTER", True)
    layer, rows = OneDnnLinear(8, 5), torch.randn(1, 300, 8, requires_grad=True)
    found, expected = layer(rows), rows @ layer.weight.T + layer.bias
    torch.testing.assert_close(found, expected)
    gradients = (torch.autograd.grad(y.square().mean(), (rows, *layer.parameters())) for y in (found, expected))
    torch.testing.assert_close(*gradients)
