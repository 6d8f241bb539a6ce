site_name: sklearn_sts
docs_dir: docs
site_dir: site
theme: readthedocs
nav:
  - index.md
  - recipes.md
  - Jobs: [search.md, matching.md, supervised.md, command.md, data.md]
  - Models: [choosing.md, encoders.md, pretrained.md, fine-tuning.md, extending.md, plots.md]
  - Running it: [saving.md, starting.md, scaling.md, limits.md]
  - Figures: [results.md, speed.md, model-card.md]
  - Baselines: [neural.md, story-cloze.md, published-tables.md]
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
