"""The settings of a crawl."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from ...core.settings import Section


class CrawlSettings(Section):
    fetch: Literal["missing", "all", "none"] = "missing"
    prefix: str | None = Field(default=None, pattern=r"^https?://[^/\s]+/\S*$")
    attempt: PositiveInt = 1
    max_failure_share: float = Field(default=0.2, ge=0, le=1)
    timeout_seconds: float = Field(default=60, gt=0, le=3600)
    retries: NonNegativeInt = 3
    max_redirects: NonNegativeInt = 10
    max_mb: PositiveFloat = 50
    private_hosts: list[str] = Field(default_factory=list)
    own_hosts: list[str] = Field(default_factory=list)  # the user's sites, where a mark of `noai` is not obeyed
