"""The one loader of Hugging Face models. Each part of a model is read only when it is asked for."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .errors import NewscapError, first_line
from .hub_files import model_folder
from .quiet import quiet_transformers

if TYPE_CHECKING:
    import torch

# Only what is on disk is read, and a repository's own code is never run.
_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}


class HubModel:
    """`name` is hf:OWNER/NAME or a folder. `kind` says in a message what it should be, as "a sentence encoder"."""

    def __init__(self, name: str, kind: str, revision: str | None = None) -> None:
        self.name, self._kind = name, kind
        self.folder = model_folder(name, revision)

    @cached_property
    def config(self) -> Any:
        """Changes to it hold for a network that is read afterwards."""
        return self._read("AutoConfig")

    def tokeniser(self, reader: str = "AutoTokenizer") -> Any:
        return self._with_vocabulary(self._read(reader))

    def image_processor(self) -> Any:
        return self._read("AutoImageProcessor")

    def processor(self) -> Any:
        """The tokeniser and the image processor as one, with the chat template."""
        processor = self._read("AutoProcessor")
        if not (hasattr(processor, "tokenizer") and hasattr(processor, "image_processor")):
            raise NewscapError(f"{self.name} does not hold {self._kind}: it has no processor for photos and text")
        self._with_vocabulary(processor.tokenizer)
        return processor

    def network(self, reader: str, dtype: "torch.dtype | str" = "float32", unused: str | None = None) -> Any:
        """On the CPU. `reader` names a class of transformers, as "AutoModel", and a `dtype` of "auto" is as stored.

        Transformers gives random weights to a layer that the files lack. Only those that start with `unused` may be so.
        """
        network, report = self._read(
            reader, config=self.config, dtype=dtype, output_loading_info=True, ignore_mismatched_sizes=True
        )
        if missing := [key for key in report["missing_keys"] if not (unused and key.startswith(unused))]:
            raise NewscapError(f"{self.name} lacks the weights of {min(missing)}, which {self._kind} needs")
        if misfits := [key for key, *_ in report["mismatched_keys"]] or _layers_left_out(network, report):
            raise NewscapError(f"{self.name} has weights that do not fit its config.json, such as {min(misfits)}")
        return network.eval()

    def quick_network(self, reader: str, device: "torch.device", precision: str = "auto") -> Any:
        """For a network that is only run. With `auto`, a CPU uses 8 bits where it can, and a GPU the stored type."""
        import torch  # a model behind a server is spared it

        from .int8 import takes_int8, use_int8

        is_int8 = precision == "auto" and takes_int8(self.config.model_type, device)
        as_stored = is_int8 or (precision == "auto" and device.type != "cpu")
        network = self.network(reader, "auto" if as_stored else "float32")
        if is_int8:
            keeps_mapping = network.dtype == torch.float32  # any other type is copied
            use_int8(network, may_be_brief=True)
            # The other layers still map the file, which holds in memory each weight that was rounded.
            # A new mapping lets those go, and reads nothing.
            if keeps_mapping:
                network.load_state_dict(self.network(reader, "auto").state_dict(), strict=False, assign=True)
        return network.to(device)

    def _read(self, reader: str, **options: Any) -> Any:
        import transformers  # takes seconds

        try:
            with quiet_transformers():
                return getattr(transformers, reader).from_pretrained(self.folder, **options, **_LOCAL)
        except Exception as error:  # its loaders share no error type
            raise NewscapError(f"{self.name} does not hold {self._kind}: {first_line(error)}") from error

    def _with_vocabulary(self, tokeniser: Any) -> Any:
        """Without its files, transformers makes a tokeniser that reads every word as unknown."""
        files = list(tokeniser.vocab_files_names.values())
        if files and not any((self.folder / file).exists() for file in [*files, "tokenizer.json"]):
            raise NewscapError(f"{self.name} lacks its tokeniser's file, such as tokenizer.json")
        return tokeniser


def _layers_left_out(network: Any, report: dict[str, Any]) -> list[str]:
    """Stored weights of a layer past the last one that the config counts. A head for another task is no fault."""

    def in_any_layer(key: str) -> str:
        return re.sub(r"\.\d+\.", ".N.", key.removeprefix(f"{network.base_model_prefix}."))

    used = {in_any_layer(key) for key in network.state_dict()}
    return [key for key in report["unexpected_keys"] if in_any_layer(key) in used]
