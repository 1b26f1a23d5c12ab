"""The part of a network that training changes. Only that is saved, in checkpoints and in a model's folder."""

from pathlib import Path

from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ...core.errors import NewscapError, first_line


class TrainedWeights:
    """A network's state without its frozen parameters, which come from wherever the network was built."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        parameters = network.named_parameters(remove_duplicate=False)
        self._frozen = {name for name, parameter in parameters if not parameter.requires_grad}

    def state_dict(self) -> dict[str, Tensor]:
        return {name: value for name, value in self._network.state_dict().items() if name not in self._frozen}

    def load_state_dict(self, state: dict[str, Tensor]) -> None:
        missing, unexpected = self._network.load_state_dict(state, strict=False)
        if wrong := [*(name for name in missing if name not in self._frozen), *unexpected]:
            raise RuntimeError(f"the layer {wrong[0]} differs")

    def save(self, path: Path) -> None:
        save_file({name: value.cpu().contiguous() for name, value in self.state_dict().items()}, path)

    def load(self, path: Path) -> None:
        try:
            self.load_state_dict(load_file(path))
        except RuntimeError as error:
            raise NewscapError(f"{path} does not fit the model's settings ({first_line(error)})") from None
