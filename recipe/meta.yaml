{% set data = load_setup_py_data(setup_file="../setup.py", from_recipe_dir=True) %}

package:
  name: q2-micronet
  version: {{ data.get("version") }}

source:
  path: ..

build:
  noarch: python
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation"

requirements:
  host:
    - python {{ data.get("python_requires") }}
    - pip
    - setuptools >=64
  run:
    - python {{ data.get("python_requires") }}
    # QIIME 2 is not on PyPI, so setup.py cannot name it.
    - qiime2 >=2022.11
    - q2-types >=2022.11
    {% for requirement in data.get("install_requires", []) if ";" not in requirement %}
    - {{ requirement.replace(">=", " >=") }}
    {% endfor %}

test:
  requires:
    - q2cli
  commands:
    - qiime micronet simulate --o-table table.qza --o-network truth.qza
    - qiime micronet core-network --i-table table.qza --output-dir core

about:
  summary: {{ data.get("description") }}
  license: {{ data.get("license") }}
  license_file: LICENSE
