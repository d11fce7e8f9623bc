"""What the user asks of an audit, apart from where the table's columns are."""

from dataclasses import dataclass

from complementarity.adaptive.rule import ADAPTIVE, check_cap
from complementarity.errors import InputError, check_alpha, option
from complementarity.methods import METHODS, PROCEDURES
from complementarity.models.column_expressions import Costs
from complementarity.outcomes.settling import LOSSES
from complementarity.paper.beliefs import check_beliefs

AUTO = "auto"  # the certified rule or, where its backtest is clearly better, the adaptive one
CHOICES = {"method": (AUTO, ADAPTIVE, *METHODS), "loss": LOSSES, "current": ("human", "ai")}


@dataclass(frozen=True)
class Settings:
    """The fields are keywords of `audit`, which describes them."""

    alpha: float = 0.05
    useful_share: float = 0.01
    method: str = AUTO
    loss: str = "squared"
    current: str = "human"
    cost: float | None = None
    threshold: float | None = None
    min_sensitivity: float | None = None
    delta: float | None = None
    gamma: float | None = None
    scale: str = "covariance"
    at_most: bool = False
    cut: float | None = None
    allowance: float = 0.02
    stake: float = 1.0
    costs: Costs = None  # as a matrix, for classes

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise InputError(f"{option(name)} is one of {', '.join(choices)}, not {value!r}.")
        check_alpha(self.alpha)
        check_cap(self.allowance, self.stake)
        if not 0 <= self.useful_share < 1:
            raise InputError(
                f"{option('useful_share')} lies between 0 and 1, such as 0.01, not {self.useful_share}."
            )
        for name in ("threshold", "min_sensitivity", "at_most"):
            if getattr(self, name) is not getattr(Settings, name) and self.cost is None:
                raise InputError(f"{option(name)} is for decisions, which need a {option('cost')} too.")
        if self.min_sensitivity is not None and self.is_linear:
            raise InputError(
                f"{option('min_sensitivity')} needs outcomes, and the default {option('method')}."
            )
        if self.has_beliefs:
            if self.method == ADAPTIVE:
                raise InputError(f"{option('method', ADAPTIVE)} learns from outcomes, and takes no beliefs.")
            check_beliefs(self.delta, self.gamma, self.scale)
        if self.is_linear and (self.loss, self.current) != ("squared", "human"):
            subject = "A stated belief" if self.has_beliefs else option("method", self.method)
            raise InputError(
                f"{subject} is about the people's squared error. "
                f"Leave out {option('loss')} and {option('current')}."
            )

    @property
    def fixed_method(self) -> str:
        """How the fixed rule is fitted. The adaptive rule falls back on a certified one."""
        return "certified" if self.method in (AUTO, ADAPTIVE) else self.method

    @property
    def is_linear(self) -> bool:
        """Whether any rule is one of the paper's straight lines."""
        return self.has_beliefs or self.fixed_method not in PROCEDURES

    @property
    def has_beliefs(self) -> bool:
        return self.delta is not None or self.gamma is not None
