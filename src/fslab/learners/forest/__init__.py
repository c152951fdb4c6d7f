"""Random forests of scikit-learn's trees, on nominal columns and missing values."""
