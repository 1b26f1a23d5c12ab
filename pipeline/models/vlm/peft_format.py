"""The adapter once more, in the two files that `peft.PeftModel.from_pretrained` reads."""

from pathlib import Path

from safetensors.torch import load_file, save_file

from ...core.files import write_json
from ...learning.family.folder import WEIGHTS_FILE
from ...reading.backbones.settings import FeatureSettings
from .network import lora_options
from .settings import VlmSettings


def save_for_peft(folder: Path, settings: VlmSettings, base: FeatureSettings) -> None:
    """From the weights that training left in the model's folder."""
    # Ours are named as base.LAYER.lora_A.default.weight.
    weights = {
        name.removeprefix("base.").replace(".default.", "."): tensor
        for name, tensor in load_file(folder / WEIGHTS_FILE).items()
        if ".lora_" in name
    }
    renamed = {f"base_model.model.{name}": tensor for name, tensor in weights.items()}
    save_file(renamed, folder / "adapter_model.safetensors", metadata={"format": "pt"})

    is_on_hub = base.weights.startswith("hf:")
    source = base.weights.removeprefix("hf:") if is_on_hub else Path(base.weights).relative_to(folder).as_posix()
    # Not by LoraConfig.save_pretrained, which lists the layers in another order each time.
    config = {
        "peft_type": "LORA",
        "base_model_name_or_path": source,
        "revision": base.revision if is_on_hub else None,
        "target_modules": sorted({name.partition(".lora_")[0] for name in weights}),
        **lora_options(settings.lora_rank, settings.dropout),
    }
    write_json(folder / "adapter_config.json", config)
