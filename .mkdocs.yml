site_name: sklearn_sts
docs_dir: docs
site_dir: site
theme: readthedocs
nav:
  - index.md
  - choosing.md
  - encoders.md
  - pretrained.md
  - supervised.md
  - neural.md
  - fine-tuning.md
  - story-cloze.md
  - search.md
  - matching.md
  - command.md
  - data.md
  - plots.md
  - saving.md
  - starting.md
  - scaling.md
  - extending.md
  - results.md
  - published-tables.md
  - speed.md
  - model-card.md
  - limits.md
  - api.md
  - contributing.md
  - changelog.md
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            inherited_members: true
            show_root_heading: true
            show_source: false
            filters: ["!^_"]
