# The small grid that params.yaml describes.
grids:
  - ${grid}
