channels: [conda-forge]
dependencies: [python=3.12, scipy, scikit-sparse, quantecon, python-igraph, pymetis]
