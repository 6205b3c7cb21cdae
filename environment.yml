# conda env create -f environment.yml && conda activate relviz
name: relviz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  # pyproject.toml is the one list of what relviz needs.
  - pip:
      - .[lab]
