"""A plan: a selector, a search and a learner, whatever the table."""

from typing import NamedTuple

from fslab.experiment.config.overrides import key_of


class Plan(NamedTuple):
    """Config names, and the overrides that change their settings, sorted."""

    selector: str
    search: str
    learner: str
    settings: tuple[str, ...] = ()

    @property
    def overrides(self) -> list[str]:
        """The arguments of ``fslab run``."""
        names = f"selector={self.selector}", f"search={self.search}", f"learner={self.learner}"
        return [*names, *["cost=inverse_frequency"] * self.needs_cost, *self.settings]

    @property
    def baseline(self) -> Plan:
        """The same learner on all features."""
        own = (each for each in self.settings if key_of(each).startswith(("learner.", "least_")))
        return Plan("none", "none", self.learner, tuple(own))

    @property
    def selects(self) -> bool:
        return self.selector != "none"

    @property
    def runnable(self) -> bool:
        """The baseline of ``auto`` is not: it is the learner that the selector finds best."""
        return self.selects or self.learner != "auto"

    @property
    def needs_cost(self) -> bool:
        return not {"least_cost=true", "metric=cost"}.isdisjoint(self.settings)

    @property
    def method(self) -> str:
        """The selector and its search, for people."""
        if not self.selects:
            return "all features"
        on_train = "selector.evaluator.cv=train" in self.settings
        name = f"{self.selector}{'(train)' * on_train}+{self.search}"
        sizes = [each.partition(".")[2] for each in self.settings if key_of(each) == "selector.k"]
        name = " ".join([name, *sizes])
        return name + " tuned" * any(key_of(each) == "tuning" for each in self.settings)

    @property
    def model(self) -> str:
        """The learner, for people."""
        return self.learner + " least_cost" * ("least_cost=true" in self.settings)


#: What people do without advice: a forest or boosting, on all features.
HABITS = (Plan("none", "none", "rf"), Plan("none", "none", "gbm"))
