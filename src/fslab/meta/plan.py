"""A plan: a selector, a search and a learner, whatever the table."""

from typing import NamedTuple

from fslab.experiment.config.overrides import key_of, last_of_each


class Plan(NamedTuple):
    """Config names, and the overrides that change their settings, sorted."""

    selector: str
    search: str
    learner: str
    settings: tuple[str, ...] = ()

    @property
    def overrides(self) -> list[str]:
        """The arguments of ``fslab run``, with the metric that the plan was measured by."""
        names = f"selector={self.selector}", f"search={self.search}", f"learner={self.learner}"
        return last_of_each([*names, "metric=accuracy", *self.settings])

    @property
    def baseline(self) -> Plan:
        """The same learner on all features."""
        own = (each for each in self.settings if key_of(each).startswith(("learner.", "least_")))
        return Plan("none", "none", self.learner, tuple(own))

    @property
    def needs_cost(self) -> bool:
        return not {"least_cost=true", "metric=cost"}.isdisjoint(self.settings)

    @property
    def method(self) -> str:
        """The selector and its search, for people."""
        if self.selector == "none":
            return "all features"
        on_train = "selector.evaluator.cv=train" in self.settings
        name = f"{self.selector}{'(train)' * on_train}+{self.search}"
        return name + " tuned" * any(key_of(each) == "tuning" for each in self.settings)

    @property
    def model(self) -> str:
        """The learner, for people."""
        return self.learner + " least_cost" * ("least_cost=true" in self.settings)
