"""fslab beside its peers. ``make bench`` runs this package; docs/benchmarks.md has the method."""
