"""Weka as a black box."""

import json
import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import Timed
from fslab.data.io.writing import write_table

CLASSIFIERS = {
    "nb": "weka.classifiers.bayes.NaiveBayes",
    "1-NN": "weka.classifiers.lazy.IBk",
    "c45": "weka.classifiers.trees.J48",
    "part": "weka.classifiers.rules.PART",
    "ripper": "weka.classifiers.rules.JRip",
    "bftree": "weka.classifiers.trees.BFTree",
    "rf": "weka.classifiers.trees.RandomForest",
    "mlp": "weka.classifiers.functions.MultilayerPerceptron",
}


class Weka:
    """One version of Weka, given by its class path."""

    def __init__(self, classpath: str) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._classpath = f"{classpath}:{self._folder.name}"
        source = Path(__file__).with_name("WekaJob.java")
        subprocess.run(["javac", "-cp", classpath, "-d", self._folder.name, source], check=True)

    def time(self, X, y, *parts: str) -> Timed:
        file = Path(self._folder.name) / "table.arff"
        write_table(X.assign(**{str(y.name): y}), file, overwrite=True)
        offline = "-Dweka.packageManager.offline=true", f"-DWEKA_HOME={self._folder.name}"
        command = ["java", "-Xmx8g", *offline, "-cp", self._classpath, "WekaJob", file, *parts]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        return Timed(*json.loads(output.splitlines()[-1]))
