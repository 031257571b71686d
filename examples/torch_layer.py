"""Any formula as a layer of PyTorch. The tape derives its backward pass, and no number leaves the
device. Run it to fit the weights of a smearing, site by site."""

from collections.abc import Callable
from typing import Any

import torch

import latjit as lj


class Formula(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, formula: Callable[..., lj.Formula], types: list[lj.SiteType],
                *tensors: Any) -> Any:
        context.formula = formula
        context.fields = [lj.from_dlpack(tensor.detach().resolve_conj(), type)
                          for tensor, type in zip(tensors, types, strict=True)]
        result = formula(*context.fields)
        context.type = result.type
        return torch.from_dlpack(result)

    @staticmethod
    def backward(context: Any, slope: Any) -> Any:
        """Both libraries take the G with dL = Re inner(G, dx) as the gradient of a real L."""
        seed = lj.from_dlpack(slope.detach().resolve_conj(), context.type)
        gradients = lj.gradient(
            lambda *fields: lj.local_inner_real(seed, context.formula(*fields)), *context.fields)
        return None, None, *map(torch.from_dlpack, gradients)


def layer(formula: Callable[..., lj.Formula], *types: lj.SiteType) -> Callable[..., Any]:
    """A function of tensors, which hold fields of these types."""
    return lambda *tensors: Formula.apply(formula, types, *tensors)


def learn_a_smearing() -> list[float]:
    u, psi = lj.gauge_field("weak"), lj.gaussian(lj.Fermion)

    def smeared(weight: lj.Formula) -> lj.Formula:
        return psi + weight * (u[0] * lj.shift(psi, 0))

    wanted = torch.from_dlpack(smeared(lj.uniform(lj.Real)))
    weights = torch.from_dlpack(lj.zeros(lj.Real)).requires_grad_()
    smear, optimiser = layer(smeared, lj.Real), torch.optim.SGD([weights], lr=0.01)
    losses = []
    for _ in range(20):
        optimiser.zero_grad()
        loss = torch.view_as_real(smear(weights) - wanted).square().sum()
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return losses


if __name__ == "__main__":
    lj.set_lattice((8, 8, 8, 8))
    print("the loss falls from {:.3g} to {:.3g}".format(*learn_a_smearing()[::19]))
