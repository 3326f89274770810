channels:
  - conda-forge
dependencies:
  - python =3.11
  - numba =0.68.0
  - numpy =2.4.6
  - polars =1.44.2
  - pyarrow =25.0.0
  - pytorch-cpu =2.13.0
  - scipy =1.17.1
