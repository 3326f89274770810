# gensim is built for this Python only on conda-forge. The rest are the wheels that ./run installs.
channels:
  - conda-forge
dependencies:
  - python =3.14
  - gensim =4.4.0
  - numpy =2.5.5
  - scipy =1.18.1
  - pip
  - pip:
      - lxml==6.2.1
      - matplotlib==3.11.2
      - msgspec==0.23.0
      - nltk==3.10.4
      - numba==0.68.1
      - openpyxl==3.1.5
      - pandas==3.1.2
      - polars==2.2.0
      - pooch==1.9.0
      - pyarrow==27.0.0
      - python-dateutil==4.0.0
      - scikit-learn==1.10.0
      - wordfreq==3.1.1
