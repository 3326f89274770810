channels:
  - conda-forge
dependencies:
  - python =3.11
  - backports.zstd =1.8.0
  - gensim =4.4.0
  - matplotlib-base =3.11.2
  - msgspec =0.20.0
  - nltk =3.10.3
  - numba =0.68.0
  - numpy =2.4.6
  - openpyxl =3.1.5
  - pandas =3.0.6
  - polars =1.44.2
  - pooch =1.9.0
  - pyarrow =25.0.0
  - python-dateutil =2.9.0.post0
  - scikit-learn =1.9.1
  - scipy =1.17.1
  - wordfreq =3.1.1
