"""The settings of one set of photo features."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from ...core.settings import Section

Architecture = Literal[
    "resnet18",
    "resnet34",
    "resnet50",
    "resnet101",
    "resnet152",
    "resnext50_32x4d",
    "resnext101_32x8d",
    "resnext101_64x4d",
    "wide_resnet50_2",
    "wide_resnet101_2",
    "encoder",  # a Hugging Face vision model, such as SigLIP, CLIP, DINOv2 or ViT
    "vlm",  # the vision tower of a Hugging Face image-text-to-text model
]
STRIDE = 32  # pixels per cell of a ResNet's last feature map


class FeatureSettings(Section):
    backbone: Architecture = "resnet18"
    weights: str = Field(min_length=1)
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    crop: int = Field(default=224, ge=STRIDE, le=1024)
    grid: PositiveInt = 1
    fit: Literal["centre", "whole"] | None = None  # by default, as the backbone was trained
    revision: str | None = Field(default=None, min_length=1)  # of a Hugging Face model
    int8: bool = False
    precision: Literal["auto", "32-true", "bf16-mixed"] = "32-true"

    @property
    def is_resnet(self) -> bool:
        return self.backbone not in ("encoder", "vlm")

    @model_validator(mode="after")
    def _suits_the_backbone(self) -> Self:
        cells = -(-self.crop // STRIDE)
        if self.is_resnet and self.grid > cells:
            raise ValueError(f"grid can be at most {cells} with a crop of {self.crop} pixels")
        if self.backbone == "vlm" and self.grid != 1:
            raise ValueError("a vlm's tower gives a vector for each of its image tokens, so leave out grid")
        if self.is_resnet and self.revision:
            raise ValueError("a ResNet's weights are pinned by sha256, not by revision")
        if self.is_resnet and self.int8:
            raise ValueError("int8 is for a Hugging Face model, not a ResNet")
        if self.int8 and self.precision == "bf16-mixed":
            raise ValueError("int8 needs `precision: 32-true` or `auto`")
        if not self.is_resnet and self.sha256:
            raise ValueError("a Hugging Face model is pinned by revision, not by sha256")
        return self

    @property
    def has_grid(self) -> bool:
        return self.grid > 1 or self.backbone == "vlm"

    @property
    def width(self) -> int | None:
        """None where only the weights can tell."""
        if not self.is_resnet:
            return None
        return 512 if self.backbone in ("resnet18", "resnet34") else 2048
