# PyTorch's own wheel drives a GPU if there is one, and needs none to install, as on a login node.
channels:
  - conda-forge
dependencies:
  - python =3.14
  - pip
  - pip:
      - numba==0.68.1
      - numpy==2.5.5
      - polars==2.2.0
      - pyarrow==27.0.0
      - scipy==1.18.1
      - threadpoolctl==3.8.0
      - torch==2.16.0
