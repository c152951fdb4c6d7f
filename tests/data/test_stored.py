"""Stored state can change without breaking the models that hold it."""

import inspect
import json
import pickle
import sys
from types import ModuleType

import pytest
import skops.io
from sklearn.base import BaseEstimator, clone

from fslab import learners, selection, tuning
from fslab.data import stored
from fslab.data.migrations import FORMAT, MIGRATIONS
from fslab.data.stored import STORED_CLASSES, StoredEstimator, publish
from fslab.errors import InputError
from fslab.learners import ZeroR
from tests.stored_state import FIXTURES, describe, todays_classes


def recorded(number):
    return json.loads((FIXTURES / f"format-{number}.json").read_text())


def test_todays_format_is_recorded():
    """If this fails, raise FORMAT, unless no release has it yet; then `python -m
    tests.stored_state`. The next test says whether the change also needs a migration."""
    assert {name: describe(cls) for name, cls in todays_classes().items()} == recorded(FORMAT)


@pytest.mark.parametrize("number", range(1, FORMAT))
def test_every_change_since_an_earlier_format_has_its_migration(number):
    migrated = {name for last_format, name, _ in MIGRATIONS if last_format >= number}
    for name, then in recorded(number).items():
        assert name in STORED_CLASSES, f"{name} needs an entry in FORMER_NAMES"
        cls = STORED_CLASSES[name]
        now, parameters = describe(cls), inspect.signature(cls).parameters.values()
        required = {each.name for each in parameters if each.default is each.empty}
        if "fields" in then:
            kept = now["fields"][: len(then["fields"])] == then["fields"]
            assert kept and required <= set(then["fields"]), f"{name} needs a new name"
        elif not migrated & {base.__name__ for base in cls.__mro__}:
            kept = required <= set(then["arguments"]) <= set(now["arguments"])
            assert kept and now["fitted"] == then["fitted"], f"{name} needs a migration"


def test_every_exported_estimator_is_stored_under_its_public_name():
    for package in (learners, selection, tuning):
        for cls in (getattr(package, name) for name in package.__all__):
            if isinstance(cls, type) and issubclass(cls, BaseEstimator):
                assert issubclass(cls, StoredEstimator) and cls.__module__ == package.__name__


def test_a_model_survives_a_move_a_new_name_a_new_argument_and_new_state(monkeypatch):
    def release(name, module, cls, former_names):
        cls.__name__ = cls.__qualname__ = name
        package = ModuleType(module)
        vars(package).update({name: cls, "__all__": [name]})
        monkeypatch.setitem(sys.modules, module, package)
        monkeypatch.setattr(stored, "FORMER_NAMES", former_names)
        publish(module)

    class Old(StoredEstimator):
        def __init__(self, k=1):
            self.k = k

    class New(StoredEstimator):
        def __init__(self, k=1, keep="all"):
            self.k, self.keep = k, keep

    monkeypatch.setattr(stored, "STORED_CLASSES", {})
    release("Top", "ranking", Old, {})
    old = Old(k=3)
    old.size_ = 7
    as_pickle, as_skops = pickle.dumps(old), skops.io.dumps(old)

    release("Best", "ranking", New, {"ranking.Top": "ranking.Best"})
    steps = [(FORMAT, "Best", lambda state: state.update(sizes_=[state.pop("size_")]))]
    monkeypatch.setattr(stored, "MIGRATIONS", steps)
    monkeypatch.setattr(stored, "FORMAT", FORMAT + 1)
    types = skops.io.get_untrusted_types(data=as_skops)
    for new in (pickle.loads(as_pickle), skops.io.loads(as_skops, types)):
        assert vars(new) == {"k": 3, "keep": "all", "sizes_": [7]}
        assert repr(clone(new)) == "Best(k=3)"
        assert vars(pickle.loads(pickle.dumps(new))) == vars(new)  # it is migrated only once


def test_a_later_format_is_refused_before_its_new_classes_are_missed(monkeypatch):
    model = ZeroR()
    with monkeypatch.context() as later:
        later.setattr(stored, "FORMAT", FORMAT + 1)
        record = type("Invented", (), {"__module__": "fslab.learners"})
        later.setattr(learners, "Invented", record, raising=False)
        model.model_ = record()
        as_pickle, as_skops = pickle.dumps(model), skops.io.dumps(model)
    with pytest.raises(InputError, match="stored by a later fslab"):
        pickle.loads(as_pickle)
    with pytest.raises(InputError, match="stored by a later fslab"):
        skops.io.loads(as_skops, skops.io.get_untrusted_types(data=as_skops))
