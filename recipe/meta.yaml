{% set project = load_file_data("../pyproject.toml", from_recipe_dir=True).get("project", {}) %}
{% set version = load_file_regex(load_file="../q2_micronet/__init__.py", regex_pattern='__version__ = "(.+)"', from_recipe_dir=True) %}

package:
  name: q2-micronet
  version: {{ version.group(1) }}

source:
  path: ..

build:
  noarch: python
  script: "{{ PYTHON }} -m pip install . --no-deps --no-build-isolation"

requirements:
  host:
    - python {{ project.get("requires-python") }}
    - pip
    - setuptools >=77
  run:
    - python {{ project.get("requires-python") }}
    # QIIME 2 is not on PyPI, so pyproject.toml cannot name it.
    - rachis >=2026.4
    - q2-types >=2026.4
    {% for requirement in project.get("dependencies", []) %}
    - {{ requirement.replace(">=", " >=") }}
    {% endfor %}

test:
  commands:
    - python -c "from rachis.plugins.micronet import actions; actions.core_network(actions.simulate().table)"

about:
  summary: {{ project.get("description") }}
  license: {{ project.get("license") }}
  license_file: LICENSE
