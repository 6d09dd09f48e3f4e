channels: [conda-forge]
dependencies:
  - python=3.12
  - libblas=*=*openblas
  - scipy
  - scikit-sparse>=0.5
  - petsc4py
  - pypardiso
  - pyamg
  - quantecon
  - python-igraph
  - pymetis
  - scikit-learn
