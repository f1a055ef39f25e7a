# Add to .gitlab-ci.yml, and set the CI/CD variable OGRETOOL_SOURCE to where pip gets ogretool:
# a wheel's path or URL, or git+URL@TAG.
validate-assets:
  image: python:3.12
  script:
    - pip install "$OGRETOOL_SOURCE"
    # Prints text to the log, and saves JUnit for the merge request's test report.
    - ogretool validate assets/ --format junit --output ogretool.xml
  artifacts:
    when: always
    reports:
      junit: ogretool.xml
