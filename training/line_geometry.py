"""The geometry of a stored line image. It must agree with the product's line extraction."""

LINE_IMAGE_HEIGHT = 80
BASELINE_ROW = 51.5
X_HEIGHT = 20
# Line image pixels for each pixel of the recogniser's input.
INPUT_SCALE = 1.25
# Columns past each end of the baseline, and how many of them the recogniser's input leaves out.
MARGIN_COLUMNS = 23
TRIMMED_COLUMNS = 0.2 * 60 / 1.3
