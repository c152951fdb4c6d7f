site_name: fslab
use_directory_urls: false  # so that the built pages open from disk
theme:
  name: material
  font: false  # or each page would fetch fonts
nav:
  - index.md
  - Using it: [select.md, guide.md, walkthrough.md, data.md, weka.md]
  - Comparing methods: [runs.md, methods.md, verdict.md, report.md, studies.md, recommender.md]
  - Evidence: [papers.md, benchmarks.md]
  - api.md
  - architecture.md
validation:
  anchors: warn
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            filters: ["!^_"]
            heading_level: 3
            show_bases: false
            show_source: false
            show_root_full_path: false
            merge_init_into_class: true
