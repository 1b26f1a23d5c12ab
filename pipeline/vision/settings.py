"""The settings of one set of photo features."""

from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from pipeline.core.settings import Section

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
]
STRIDE = 32  # pixels per cell of a ResNet's last feature map


class FeatureSettings(Section):
    backbone: Architecture = "resnet18"
    weights: str = Field(min_length=1)
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    crop: int = Field(default=224, ge=STRIDE, le=1024)
    grid: PositiveInt = 1

    @model_validator(mode="after")
    def _grid_fits(self) -> Self:
        cells = -(-self.crop // STRIDE)
        if self.grid > cells:
            raise ValueError(f"grid can be at most {cells} with a crop of {self.crop} pixels")
        return self

    @property
    def width(self) -> int:
        return 512 if self.backbone in ("resnet18", "resnet34") else 2048
