- id: ogretool-validate
  name: ogretool validate
  description: Check OGRE scenes, meshes, scripts, terrain and Quake 3 levels for what would break in the engine.
  entry: ogretool validate
  language: python
  files: |
    (?ix)\.(
      scene|bscene|mesh|mesh\.xml|skeleton|skeleton\.xml|bsp|pk3|terrain\.csv
      |material|program|particle|compositor|os|fontdef|overlay|shader
      |png|jpe?g|tga|dds|bmp|gif|ppm
    )$
  require_serial: true
- id: ogretool-validate-all
  name: ogretool validate (whole folder)
  description: Check a whole folder on every commit, so that a deleted or renamed file is noticed too.
  entry: ogretool validate
  args: [.]
  language: python
  pass_filenames: false
  always_run: true
