"""One point of a family's search space."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Config:
    chain: str
    """Preprocessors' names, joined by "+"."""
    params: dict[str, Any]
    """As they are recorded. A preprocessor's parameter is called PREPROCESSOR.PARAMETER."""

    @property
    def steps(self) -> list[str]:
        return steps_of(self.chain)

    @property
    def key(self) -> str:
        return json.dumps([self.chain, self.params], sort_keys=True, default=str)

    def own_params(self) -> dict[str, Any]:
        """The classifier's parameters."""
        return {name: value for name, value in self.params.items() if "." not in name}

    def step_params(self, step: str) -> dict[str, Any]:
        prefix = f"{step}."
        return {k.removeprefix(prefix): v for k, v in self.params.items() if k.startswith(prefix)}


def steps_of(chain: str) -> list[str]:
    return [name.strip() for name in chain.split("+") if name.strip()]
